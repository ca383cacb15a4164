"""Writes that reached the source's copy of the subtree after the cut, and so never reached the dest."""

from __future__ import annotations

from typing import Iterator

from .._model.subtree import STALE_PARTS, Subtree
from .session import Session
from .walk import children, stats_under


def find(source: Session, dest: Session, chroot: str, cut: int) -> Iterator[str]:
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
