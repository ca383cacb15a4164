"""Finding where a record starts, far into a log, without reading what comes before.

Records have no back-pointer, and znode data can hold anything, also a chain of records with good
checksums. So no look at an offset, nor at what follows it, shows that a record starts there.
What precedes it does:

1. Real records tile the written part of the file. An offset there is either the start of one, or
   strictly inside one, whole or torn.
2. A real record that holds the offset starts at most LONGEST_RECORD before it, looks like a record,
   and has a length that reaches past the offset.
3. So if nothing in that stretch looks like a record and reaches past the offset, a record starts there.

Forged data can add look-alikes, but cannot hide the real record around it. It can only make the proof
fail, and then the caller reads forwards from the top of the file.
"""

from __future__ import annotations

import re
from typing import Iterator

from .logfile import FIRST_RECORD, FRAMING, HEAD_SIZE, LogFile

# jute.maxbuffer bounds a record. It is 1 MiB unless raised, and 4 MiB in Kafka's client.
LONGEST_RECORD = (4 << 20) + (64 << 10)

_ATTEMPTS = 4
_CHUNK = 256 << 10
_SHORT = 4096
# The previous record's end mark, then a checksum, a length and a header with a small type code.
_HEAD = rb"B\x00\x00\x00\x00(?=.{4}%b(.{4}).{28}(?:\x00\x00\x00|\xff\xff\xff).)"
_ANY_HEAD = re.compile(_HEAD % b"", re.DOTALL)
# Far from the offset only long records matter, and the regex engine can drop the rest by itself.
_LONG_HEAD = re.compile(_HEAD % rb"(?!\x00\x00[\x00-\x0f])", re.DOTALL)


def proven_boundary(log: LogFile, limit: int) -> int | None:
    """The start of a record at or shortly before a written offset; None where that is ambiguous."""
    candidate = _nearest_look_alike(log, limit)
    for _ in range(_ATTEMPTS):
        if candidate is None or candidate == FIRST_RECORD:
            return candidate
        around = _look_alike_around(log, candidate)
        if around is None:
            return candidate
        candidate = around
    return None


def _nearest_look_alike(log: LogFile, limit: int) -> int | None:
    stop, span = limit + 1, _SHORT
    while stop > FIRST_RECORD:
        if limit - stop > LONGEST_RECORD:
            return None
        found = max(_look_alikes(log, _ANY_HEAD, stop - span, stop), default=None)
        if found:
            return found[0]
        stop, span = stop - span, min(span * 4, _CHUNK)
    return FIRST_RECORD


def _look_alike_around(log: LogFile, offset: int) -> int | None:
    # The first record follows no end mark, so the patterns miss it.
    if log.claimed_end(FIRST_RECORD) > offset:
        return FIRST_RECORD
    near = offset - _SHORT - FRAMING
    for pattern, start, stop in ((_LONG_HEAD, offset - LONGEST_RECORD, near), (_ANY_HEAD, near, offset)):
        for begins, ends in _look_alikes(log, pattern, start, stop):
            if ends > offset:
                return begins
    return None


def _look_alikes(log: LogFile, pattern: re.Pattern[bytes], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The start and claimed end of all that looks like a record and starts in [start, stop)."""
    for base in range(max(start, FIRST_RECORD + 1), stop, _CHUNK):
        for match in pattern.finditer(log.read(base - 1, min(_CHUNK, stop - base) + HEAD_SIZE)):
            begins = base + match.start()
            yield begins, begins + FRAMING + int.from_bytes(match[1], "big")
