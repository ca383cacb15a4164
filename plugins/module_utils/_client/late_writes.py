"""Writes that reached the source's copy of the subtree after the cut, and so never reached the dest."""

from __future__ import annotations

from typing import Iterator

from .._model.subtree import Subtree
from .session import Session
from .walk import children, stats_under


def find(source: Session, dest: Session, subtree: Subtree, cut: int) -> Iterator[str]:
    """`cut` is a zxid that the dest is known to hold. The brokers' expiry on the source does not count."""
    source.sync()
    for stats in stats_under(source, subtree.roots):
        touched = [path for path, stat in stats.items() if max(stat.mzxid, stat.pzxid) > cut]
        for path, kept in zip(touched, dest.pipeline(dest.client.exists_async, touched)):
            stat = stats[path]
            if stat.mzxid > cut and not (kept and (kept.mzxid, kept.mtime) == (stat.mzxid, stat.mtime)):
                yield f"{path} was {'created' if stat.czxid > cut else 'changed'}"
            if stat.pzxid > cut:
                yield from _deleted_under(source, dest, path, cut)


def _deleted_under(source: Session, dest: Session, parent: str, cut: int) -> Iterator[str]:
    gone = sorted(set(children(dest, [parent])) - set(children(source, [parent])))
    for path, kept in zip(gone, dest.pipeline(dest.client.exists_async, gone)):
        if kept and kept.czxid <= cut and not kept.ephemeralOwner:
            yield f"{path} was deleted"
