"""Dropping the other tenants' znodes from the promoted dest."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Collection, Mapping, Sequence

from .._core.errors import MigrationError
from .._core.zxid import epoch_of, opened_by, to_hex, unsigned
from .._zookeeper.session import Forbidden, Session
from .._zookeeper.subtree import Subtree
from .._zookeeper.walk import children, stats_under

# What a container has in place of an owner.
_CONTAINER = 1 << 63


@dataclass
class Pruning:
    dropped: dict[str, int] = field(default_factory=dict)  # how many znodes under each root
    kept: dict[str, str] = field(default_factory=dict)  # with the reason
    refused: list[str] = field(default_factory=list)  # by their ACLs


@dataclass(frozen=True)
class Use:
    """The signs that a client of the dest has written or owns a znode."""

    cut: int
    dest_ids: Collection[int]
    connected: Collection[int]  # the dest's sessions, wherever they were opened
    written: Collection[str]  # the upper parts of the paths that the dests' logs show

    def reason_to_keep(self, root: str, stats: Mapping[str, Any]) -> str | None:
        for path, stat in stats.items():
            owner = unsigned(stat.ephemeralOwner)
            if owner in self.connected or (owner != _CONTAINER and opened_by(owner) in self.dest_ids):
                return f"session {to_hex(owner)}, a client of the dest, owns {path}"
        # By epoch: the new leader may hold a few of the source's writes from just after the cut.
        written = [path for path, stat in stats.items() if epoch_of(stat.mzxid) > epoch_of(self.cut)]
        written += [path for path in self.written if path in Subtree.under(root) or root in Subtree.under(path)]
        return f"a client has written {written[0]} through the dest" if written else None


def foreign_roots(session: Session, chroot: str) -> list[str]:
    """Everything beside the chroot and beside each of its ancestors."""
    parts = chroot.split("/")
    line = ["/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1)]
    return sorted(set(children(session, line[:-1])) - set(line))


def check_roots(roots: Sequence[str], kafka: Subtree) -> None:
    for root in roots:
        if not root.startswith("/") or root != root.rstrip("/") or "//" in root:
            raise MigrationError(f"{root!r} is not the path of a znode. Write it like /hbase.")
        if root in kafka or root in Subtree.under("/zookeeper") or any(r in Subtree.under(root) for r in kafka.roots):
            raise MigrationError(f"{root} is Kafka's or ZooKeeper's, or holds what is. Take it off the list.")


def prune(session: Session, roots: Sequence[str], use: Use, *, check_mode: bool) -> Pruning:
    result = Pruning()
    for root in roots:
        try:
            if not (stats := {path: stat for batch in stats_under(session, [root]) for path, stat in batch.items()}):
                continue
            if reason := use.reason_to_keep(root, stats):
                result.kept[root] = reason
                continue
            if not check_mode:
                # Children were found after their parents.
                list(session.pipeline(session.client.delete_async, reversed(list(stats))))
            result.dropped[root] = len(stats)
        except Forbidden:
            result.refused.append(root)
    return result
