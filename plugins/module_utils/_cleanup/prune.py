"""Dropping the other tenants' znodes from the promoted dest."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Collection, Mapping, Sequence

from .._core.errors import MigrationError, some_of
from .._core.zxid import epoch_of, opened_by, to_hex, unsigned
from .._host.waiting import Stopwatch, duration, wait_for
from .._zookeeper import bulk
from .._zookeeper.session import Forbidden, Session
from .._zookeeper.subtree import Subtree
from .._zookeeper.walk import below, children, stats_of

# The dest, which is Kafka's by now, works for us for half of the time at most.
REST = 1

# What a container has in place of an owner.
_CONTAINER = 1 << 63
_BATCH = 2000
# Kafka's requests wait behind each of ours, and another tenant's znodes may be large.
_ZNODES_PER_REQUEST = 100
# A server hangs up on a request of over 1 MB.
_PATH_BYTES_AT_ONCE = 256 << 10


@dataclass(frozen=True)
class Use:
    """The signs that a client of the dest has written or owns a znode."""

    cut: int
    dest_ids: Collection[int]
    connected: Mapping[int, str]  # the address of each of the dest's sessions, wherever it was opened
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


@dataclass
class Pruning:
    """Each root is first looked through whole, since it is kept whole if a client uses any of it."""

    use: Use | None = None
    unread: list[str] = field(default_factory=list)  # the roots yet to be looked through, the next one last
    dropped: dict[str, int] = field(default_factory=dict)  # how many znodes each root had, of those that may go
    undeleted: list[str] = field(default_factory=list)  # of those, the next one last
    kept: dict[str, str] = field(default_factory=dict)  # with the reason
    refused: list[str] = field(default_factory=list)  # by their ACLs
    # The way through the root at hand. A znode has its version once its children are above it, and may then go.
    left: list[tuple[str, int | None]] = field(default_factory=list)
    found: int = 0  # the sum of `dropped`
    deleted: int = 0
    deleting: Stopwatch = field(default_factory=Stopwatch)

    def __str__(self) -> str:
        if self.unread or not 0 < self.deleted < self.found:
            return f"{self.found:,} znodes found"
        to_go = self.deleting.seconds() * (self.found - self.deleted) / self.deleted
        return f"{self.deleted:,} of {self.found:,} znodes dropped, and about {duration(to_go)} to go"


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


def take_steps(session: Session, use: Use, pruning: Pruning, *, deletes: bool) -> None:
    """Only the way to the batch at hand is held. After a kill, the next run finds what remains."""

    def awaited() -> str | None:
        if not (pruning.unread or (deletes and pruning.undeleted)):
            return None
        _take_step(session, use, pruning)
        return f"the cleanup, with {pruning}"

    wait_for(awaited, pruning, interval=0)


def _take_step(session: Session, use: Use, pruning: Pruning) -> None:
    roots = pruning.unread or pruning.undeleted
    root = roots[-1]
    pruning.left = pruning.left or [(root, None)]
    try:
        if pruning.left[-1][1] is not None:
            _delete(session, pruning)
        elif reason := _read(session, use, root, pruning):
            pruning.kept[root] = reason if pruning.unread else f"{reason}, after some of it had been dropped"
    except Forbidden:
        pruning.refused.append(root)
    if root in pruning.kept or root in pruning.refused:
        pruning.left = []
        pruning.found -= pruning.dropped.pop(root, 0)
    if not pruning.left:
        roots.pop()
        if roots is pruning.unread and root in pruning.dropped:
            pruning.undeleted.insert(0, root)


def _read(session: Session, use: Use, root: str, pruning: Pruning) -> str | None:
    """Returns any reason to keep the root. They are read again as they go, as a client may have come meanwhile."""
    paths = [path for path, _ in takewhile(lambda each: each[1] is None, reversed(pruning.left[-_BATCH:]))]
    stats = stats_of(session, paths, _ZNODES_PER_REQUEST)
    if reason := use.reason_to_keep(root, stats):
        return reason
    parents = [] if pruning.unread else [(path, stat.version) for path, stat in stats.items()]
    pruning.left[-len(paths) :] = [*parents, *((path, None) for path in below(session, stats))]
    if pruning.unread and stats:
        pruning.dropped[root] = pruning.dropped.get(root, 0) + len(stats)
        pruning.found += len(stats)
    return None


def _delete(session: Session, pruning: Pruning) -> None:
    from kazoo.exceptions import BadVersionError, NoAuthError, NoNodeError, NotEmptyError, RolledBackError

    pruning.deleting.seconds()
    ready = dict(takewhile(lambda each: each[1] is not None, reversed(pruning.left[-_ZNODES_PER_REQUEST:])))
    paths = next(bulk.within_limit(ready, (len(path.encode()) for path in ready), _PATH_BYTES_AT_ONCE))
    transaction = session.client.transaction()
    for path in paths:
        transaction.delete(path, ready[path])
    with session.pace.turn():
        results = session.result(transaction.commit_async(), paths[0])
    failure = next((each for each in results if each is not True and not isinstance(each, RolledBackError)), None)
    if failure is None:
        del pruning.left[-len(paths) :]
        pruning.deleted += len(paths)
    elif isinstance(failure, NoAuthError):
        raise Forbidden
    elif isinstance(failure, (BadVersionError, NoNodeError, NotEmptyError)):
        # One has expired or been written since it was read, so this root begins again.
        pruning.left = [(pruning.undeleted[-1], None)]
    else:
        raise MigrationError(f"The dest refuses to delete {some_of(paths)} ({type(failure).__name__}). See its log.")
