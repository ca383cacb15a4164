"""The proof: the seal holds, and no write reached the source's copy of the subtree after the cut."""

from __future__ import annotations

from itertools import islice
from typing import Iterator

from .._core.errors import MigrationError
from .._core.zxid import to_hex
from .._run.settings import Settings
from .._zookeeper.session import Session, connect, refuse_if_dest
from .._zookeeper.subtree import STALE_PARTS, Subtree
from .._zookeeper.walk import children, stats_under
from . import seal
from .plan import Cutover

_LATE_WRITES_SHOWN = 50


def prove(cutover: Cutover, settings: Settings) -> str:
    """Returns what was proved."""
    ensembles, cut = cutover.ensembles, cutover.cut
    if cutover.is_without_source:
        return f"The source is lost, so nothing can be proved of it. The dest has its writes up to {to_hex(cut)}."
    if not ensembles.source:
        raise MigrationError("The source cannot be read, so nothing can be proved of it. Run again once it serves.")
    with connect(ensembles.source) as source, connect(ensembles.dests) as dest:
        source.sync()
        refuse_if_dest(source, ensembles.dest_ids)
        if settings.seal:
            seal.prove(ensembles)
        late = list(islice(_late_writes(source, dest, ensembles.chroot, cut), _LATE_WRITES_SHOWN))
    found = f"On the source after the cut at {to_hex(cut)}: {'; '.join(late) or 'no write to the subtree'}."
    if late and not settings.accept_late_writes:
        raise MigrationError(
            f"{found} The dest lacks these writes. Point their client at the dest, repeat those that matter, "
            "and set zk_migration_accept_late_writes=true."
        )
    return f"The seal holds. {found}" if settings.seal else found


def _late_writes(source: Session, dest: Session, chroot: str, cut: int) -> Iterator[str]:
    """`cut` is a zxid that the dest is known to hold. The brokers' expiry, and the owner's cleanup, do not count."""
    source.sync()
    stale = {f"{chroot}/{part}" for part in STALE_PARTS}
    for stats in stats_under(source, Subtree.of_kafka(chroot).roots):
        touched = [path for path, stat in stats.items() if max(stat.mzxid, stat.pzxid) > cut]
        for path, kept in zip(touched, dest.pipeline(dest.client.exists_async, touched)):
            stat = stats[path]
            if path in stale and stat.czxid > cut:
                continue  # A broker makes these parents again before the seal turns it away.
            if stat.mzxid > cut and not (kept and (kept.mzxid, kept.mtime) == (stat.mzxid, stat.mtime)):
                yield f"{path} was {'created' if stat.czxid > cut else 'changed'}"
            if stat.pzxid > cut:
                yield from (
                    f"{gone} was deleted" for gone in _deleted_under(source, dest, path, cut) if gone not in stale
                )


def _deleted_under(source: Session, dest: Session, parent: str, cut: int) -> Iterator[str]:
    gone = sorted(set(children(dest, [parent])) - set(children(source, [parent])))
    for path, kept in zip(gone, dest.pipeline(dest.client.exists_async, gone)):
        if kept and kept.czxid <= cut and not kept.ephemeralOwner:
            yield path
