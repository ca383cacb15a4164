"""Picking records out of a log through mmap, without decoding the others.

Touching a mapped page that a truncation has removed raises SIGBUS. So a map covers only whole records,
is checked against the file's size as it is made, and lives for one stretch; records are then read with pread.
"""

from __future__ import annotations

import mmap
import re
import struct
from array import array
from typing import Collection, Iterator, Sequence

from ..._core.errors import MigrationError
from ..subtree import Subtree
from .boundary import proven_boundary
from .end import End
from .logfile import END_MARK, FIRST_RECORD, FRAMING, DamagedLog, LogFile

_FIRST_STRETCH = 256 << 10
_LONGEST_STRETCH = 64 << 20
_LENGTH_AND_SERVER = struct.Struct(">8xIB")
_CLOSE_SESSION = re.compile(re.escape(struct.pack(">i", -11)))


def stretches_backwards(log: LogFile, end: End) -> Iterator[tuple[int, int]]:
    """Cut the log at record boundaries, newest part first, in parts that grow as the search goes on."""
    start, span = end.anchor, _FIRST_STRETCH
    yield start, end.offset
    while start > FIRST_RECORD:
        start, stop = proven_boundary(log, start - span) or FIRST_RECORD, start
        yield start, stop
        span = min(span * 16, _LONGEST_STRETCH)


class Sieve:
    """Passes every record that names a path in the subtree or closes a session, and few others."""

    def __init__(self, subtree: Subtree | None, ignore_servers: Collection[int] = ()) -> None:
        self._signs = () if subtree is None else (_paths_pattern(subtree), _CLOSE_SESSION)
        self._ignored = [server in ignore_servers for server in range(256)]

    def offsets(self, log: LogFile, start: int, stop: int) -> Sequence[int]:
        try:
            view = mmap.mmap(log.descriptor, stop, access=mmap.ACCESS_READ)
        except ValueError:
            raise MigrationError(
                f"The transaction log {log.path} shrank below offset {stop} while it was read. Try again."
            ) from None
        with view:
            return self._hop(log, view, start, stop)

    def _hop(self, log: LogFile, view: mmap.mmap, at: int, stop: int) -> Sequence[int]:
        # This loop runs millions of times, hence the locals.
        unpack, ignored = _LENGTH_AND_SERVER.unpack_from, self._ignored
        passed = array("Q")
        sightings = [-1] * len(self._signs)
        next_sign = -1
        try:
            while at < stop:
                length, server = unpack(view, at)
                after = at + length + FRAMING
                if view[after - 1] != END_MARK:
                    break
                if next_sign < after and not ignored[server]:
                    if next_sign < at:
                        next_sign = self._next_sign(view, at, sightings)
                    if next_sign < after:
                        passed.append(at)
                    elif next_sign == stop:
                        return passed
                at = after
        except (IndexError, struct.error):
            pass  # A length led out of the stretch, which is reported below.
        if at != stop:
            raise DamagedLog(log.path, at, "the record does not end where its length says")
        return passed

    def _next_sign(self, view: mmap.mmap, at: int, sightings: list[int]) -> int:
        for index, sign in enumerate(self._signs):
            if sightings[index] < at:
                match = sign.search(view, at)
                sightings[index] = match.start() if match else len(view)
        return min(sightings, default=at)


def _paths_pattern(subtree: Subtree) -> re.Pattern[bytes]:
    """A root, or a path below one, after its length. Text comes first, as the engine finds that fastest."""
    choices = []
    for root in (root.encode() for root in subtree.roots):
        text = re.escape(root)
        choices.append(rb"%b/(?<=\x00...%b/)" % (text, text))
        if root:
            choices.append(b"%b(?<=%b%b)" % (text, re.escape(struct.pack(">i", len(root))), text))
    return re.compile(b"|".join(choices), re.DOTALL)
