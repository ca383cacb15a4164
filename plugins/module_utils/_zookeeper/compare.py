"""Walking a subtree on the source and on its copies, side by side."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any, Sequence

from . import bulk
from .replica import Interval, Znode, difference
from .session import Node, Session
from .walk import BATCH, children, walk

# Data and ACL come in separate answers, so a write between them can spoil one look.
_LOOKS = 3
_ENOUGH_DIFFERENCES = 10


@dataclass
class Comparison:
    left: list[str]  # the znodes yet to be compared, with all under them
    znodes: int = 0
    differences: list[str] = field(default_factory=list)
    ephemerals: dict[int, str] = field(default_factory=dict)  # one path of each owner


def compare(source: Session, copies: Sequence[Session], result: Comparison, seconds: float) -> None:
    """Go on with a comparison until it is complete, has found enough, or has had this much time."""

    def compare_batch(paths: list[str]) -> dict[str, Any]:
        for session in (source, *copies) if result.znodes >= bulk.WORTHWHILE else ():
            bulk.try_out(session)
        originals, *copied = _read([source, *copies], paths)
        for copy, nodes in zip(copies, copied):
            if suspects := [path for path, ours, theirs in zip(paths, nodes, originals) if ours != theirs]:
                result.differences += _look_again(source, copy, suspects)
                # The count of a busy parent's children proves nothing, so look for strays by name.
                if strays := set(children(copy, suspects)) - set(children(source, suspects)):
                    result.differences += _look_again(source, copy, sorted(strays)[:BATCH])
        return {path: node.stat for path, node in zip(paths, originals) if node}

    deadline = time.monotonic() + seconds
    for stats in walk(source, result.left, compare_batch):
        result.znodes += len(stats)
        result.ephemerals.update({stat.ephemeralOwner: path for path, stat in stats.items() if stat.ephemeralOwner})
        if len(result.differences) >= _ENOUGH_DIFFERENCES or time.monotonic() > deadline:
            break


def _look_again(source: Session, copy: Session, paths: list[str]) -> list[str]:
    found: dict[str, str] = {}
    for _ in range(_LOOKS):
        source.sync()
        floor = source.last_zxid
        [before] = _read([source], paths)
        copy.sync()
        [copied] = _read([copy], paths)
        source.sync()
        [after] = _read([source], paths)
        during = Interval(floor, source.last_zxid)
        looks = zip(paths, before, copied, after)
        found = {path: how for path, *nodes in looks if (how := difference(nodes[0], nodes[1], nodes[2], during))}
        if not (paths := list(found)):
            break
    return [f"On {copy.where}, {path} {how}." for path, how in found.items()]


def _read(sessions: Sequence[Session], paths: Sequence[str]) -> list[list[Znode | None]]:
    """Ask every server at once, then collect the answers. The ACLs come first, as their stats give the sizes."""
    asked = [[session.client.get_acls_async(path) for path in paths] for session in sessions]
    acls = [list(map(session.result, pending, paths)) for session, pending in zip(sessions, asked)]
    sizes = (max(acl[1].dataLength if acl else 0 for acl in of_path) for of_path in zip(*acls))
    nodes: list[list[Node]] = [[] for _ in sessions]
    for part in bulk.within_limit(paths, sizes):
        for found, collect in zip(nodes, [bulk.ask(session, part) for session in sessions]):
            found += collect()
    rows = map(zip, nodes, acls)
    return [[Znode(node[0], node[1], acl[0]) if node and acl else None for node, acl in row] for row in rows]
