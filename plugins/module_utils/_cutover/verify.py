"""The proof: the seal holds, and no write reached the source's copy of the subtree after the cut."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Iterator

from .._core.errors import MigrationError
from .._core.zxid import to_hex
from .._host.waiting import SLICE_SECONDS, wait_for
from .._run.settings import Settings
from .._zookeeper import bulk, four_letters
from .._zookeeper.ensemble import Ensembles, for_reading
from .._zookeeper.session import SOURCES_REST, Session, connect, refuse_if_dest
from .._zookeeper.subtree import STALE_PARTS, Subtree
from .._zookeeper.walk import Walk, below, children, stats_of
from .._zookeeper.watches import Changes
from . import seal
from .plan import Cutover

_LATE_WRITES_SHOWN = 50
# For a znode that the dest lacks.
_UNKNOWN_BYTES = 16 << 10


@dataclass
class Search(Walk):
    late: list[str] = field(default_factory=list)

    @classmethod
    def under(cls, chroot: str) -> Search:
        roots = Subtree.of_kafka(chroot).roots
        return cls(list(roots), list(roots))


def prove(cutover: Cutover, settings: Settings, search: Search) -> str:
    """Returns what was proved."""
    ensembles, cut = cutover.ensembles, cutover.cut
    if cutover.is_without_source:
        return f"The source is lost, so nothing can be proved of it. The dest has its writes up to {to_hex(cut)}."
    if not ensembles.source:
        raise MigrationError("The source cannot be read, so nothing can be proved of it. Run again once it serves.")
    late = late_writes(ensembles, cut, search)
    if settings.seal:
        seal.prove(ensembles)
    found = f"On the source after the cut at {to_hex(cut)}: {'; '.join(late) or 'no write to the subtree'}."
    if late and not settings.accept_late_writes:
        raise MigrationError(
            f"{found} The dest lacks these writes. Point their client at the dest, repeat those that matter, "
            "and set zk_migration_accept_late_writes=true."
        )
    return f"The seal holds. {found}" if settings.seal else found


def late_writes(ensembles: Ensembles, cut: int, search: Search) -> list[str]:
    """`cut` is a zxid that the dest is known to hold. The brokers' expiry, and the owner's cleanup, do not count."""
    servers = for_reading(four_letters.srvr_all(ensembles.source))

    def awaited() -> str | None:
        with connect(servers, rest=SOURCES_REST) as source, connect(ensembles.dests) as dest:
            refuse_if_dest(source, ensembles.dest_ids)
            for session in (source, dest):
                session.sync()
                bulk.try_out(session)
            search.go_on(source, dest, partial(_search, source, dest, ensembles.chroot, cut, search), SLICE_SECONDS)
        return f"the search for late writes, with {search}" if search.left else None

    wait_for(awaited, search, interval=0)
    return search.late[:_LATE_WRITES_SHOWN]


def _search(source: Session, dest: Session, chroot: str, cut: int, search: Search, paths: list[str]) -> list[str]:
    """The dest lists the children of each parent that has had the same ones on both since the cut."""
    if len(search.late) >= _LATE_WRITES_SHOWN:
        return []
    kept = stats_of(dest, paths)
    settled = {path: stat for path, stat in kept.items() if max(stat.czxid, stat.pzxid) <= cut}
    # An old server names the znodes that have changed for a fraction of what it costs to read them all.
    changed = paths if source.reads_in_bulk else Changes(source, cut, with_children=True).among(list(settled))
    untouched = settled.keys() - changed
    asked = [path for path in paths if path not in untouched]
    parts = bulk.within_limit(asked, (kept[path].dataLength if path in kept else _UNKNOWN_BYTES for path in asked))
    found = {path: node[1] for part in parts for path, node in zip(part, bulk.read(source, part)) if node}
    stale = {f"{chroot}/{part}" for part in STALE_PARTS}
    for path, stat in found.items():
        # A broker makes the stale parents again before the seal turns it away.
        if not (path in stale and stat.czxid > cut):
            search.late += _late_write(path, stat, kept.get(path), cut)
            gone = _deleted_under(source, dest, path, cut) if stat.pzxid > cut else ()
            search.late += (f"{each} was deleted" for each in gone if each not in stale)
    search.znodes += len(untouched) + len(found)
    own = {path: stat for path, stat in found.items() if path not in settled or stat.pzxid > cut}
    shared = {path: stat for path, stat in settled.items() if path in untouched or (path in found and path not in own)}
    return [*below(dest, shared), *below(source, own)]


def _late_write(path: str, stat: Any, kept: Any, cut: int) -> Iterator[str]:
    if stat.mzxid > cut and not (kept and (kept.mzxid, kept.mtime) == (stat.mzxid, stat.mtime)):
        yield f"{path} was {'created' if stat.czxid > cut else 'changed'}"


def _deleted_under(source: Session, dest: Session, parent: str, cut: int) -> Iterator[str]:
    gone = sorted(set(children(dest, [parent])) - set(children(source, [parent])))
    for path, kept in zip(gone, dest.pipeline(dest.client.exists_async, gone)):
        if kept and kept.czxid <= cut and not kept.ephemeralOwner:
            yield path
