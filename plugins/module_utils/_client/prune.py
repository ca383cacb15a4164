"""Dropping the other tenants' znodes from the promoted dest."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Sequence

from .._model.errors import MigrationError
from .._model.subtree import Subtree
from .._model.zxid import epoch_of
from .session import Forbidden, Session
from .walk import children, stats_under


@dataclass
class Pruning:
    dropped: dict[str, int] = field(default_factory=dict)  # how many znodes under each root
    kept: list[str] = field(default_factory=list)  # written on the dest since the cut, so in use here
    refused: list[str] = field(default_factory=list)  # by their ACLs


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


def prune(session: Session, roots: Sequence[str], cut: int, *, check_mode: bool) -> Pruning:
    result = Pruning()
    for root in roots:
        try:
            stats = {path: stat for batch in stats_under(session, [root]) for path, stat in batch.items()}
            # By epoch: the new leader may hold a few of the source's writes from just after the cut.
            if any(epoch_of(stat.mzxid) > epoch_of(cut) for stat in stats.values()):
                result.kept.append(root)
            elif stats:
                if not check_mode:
                    # Children were found after their parents.
                    list(session.pipeline(session.client.delete_async, reversed(list(stats))))
                result.dropped[root] = len(stats)
        except Forbidden:
            result.refused.append(root)
    return result
