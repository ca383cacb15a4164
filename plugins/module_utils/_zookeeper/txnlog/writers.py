"""Which sessions changed a subtree."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Iterable

from ..subtree import Subtree
from .records import Transaction


@dataclass(frozen=True)
class Writer:
    session: int
    last_zxid: int
    last_time_ms: int
    last_path: str
    writes: int
    closed: bool


def tally_writers(oldest_first: Iterable[Transaction], subtree: Subtree, known: Iterable[Writer]) -> list[Writer]:
    """One entry per session, ordered by its last write."""
    writers = {writer.session: writer for writer in known}
    for transaction in oldest_first:
        session = transaction.session
        path = next((path for path in reversed(transaction.paths) if path in subtree), None)
        if path is not None:
            before = writers.get(session)
            writes, closed = (before.writes, before.closed) if before else (0, False)
            writers[session] = Writer(session, transaction.zxid, transaction.time_ms, path, writes + 1, closed)
        if transaction.type == "closeSession" and session in writers:
            writers[session] = replace(writers[session], closed=True)
    return sorted(writers.values(), key=lambda writer: writer.last_zxid)
