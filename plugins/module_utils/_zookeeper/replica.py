"""Whether a dest's copy of a znode is the source's, while both are being written to."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._core.zxid import to_hex


class Znode(NamedTuple):
    data: bytes | None
    stat: Any  # with the fields of ZooKeeper's Stat
    acl: Any


class Interval(NamedTuple):
    """The source's last zxid before and after some reads."""

    floor: int
    ceiling: int

    def holds(self, zxid: int) -> bool:
        return self.floor < zxid <= self.ceiling


def difference(before: Znode | None, copy: Znode | None, after: Znode | None, during: Interval) -> str | None:
    """How a copy differs from the source's znode, which was read just before it and just after.

    The dest had caught up with the first read, so each part of the copy must be as it was then, or bear
    the zxid of a transaction made since. Nothing waits for the writers to pause.
    """
    if copy in (before, after):
        return None
    if copy is None:
        was_replaced = before is None or after is None or before.stat.czxid != after.stat.czxid
        return None if was_replaced else "is missing"
    if during.holds(copy.stat.czxid):
        return None
    if before is None:
        return "is not on the source"
    ours, theirs = copy.stat, before.stat
    if (ours.czxid, ours.ctime, ours.ephemeralOwner) != (theirs.czxid, theirs.ctime, theirs.ephemeralOwner):
        return f"was created at {to_hex(ours.czxid)}, and on the source at {to_hex(theirs.czxid)}, or not alike"
    if _content(copy) != _content(before) and not during.holds(ours.mzxid):
        return "has other data"
    if _children(copy) != _children(before) and not during.holds(ours.pzxid):
        return "has other children"
    if not any(_has_same_access(copy, node) for node in (before, after) if node):
        return "has another ACL"
    return None


def _content(node: Znode) -> tuple[Any, ...]:
    return node.data, node.stat.mzxid, node.stat.mtime, node.stat.version


def _children(node: Znode) -> tuple[int, ...]:
    return node.stat.pzxid, node.stat.cversion, node.stat.numChildren


def _has_same_access(copy: Znode, original: Znode) -> bool:
    """To a reader without ADMIN, a server since 3.4.14 shows a digest as user:x, and an older one in full."""
    masked = [
        (perms, (scheme, name.partition(":")[0] + ":x" if scheme == "digest" else name))
        for perms, (scheme, name) in original.acl
    ]
    return copy.acl in (original.acl, masked) and copy.stat.aversion == original.stat.aversion
