"""Finding the last whole record of a log that is padded, and may be torn or growing."""

from __future__ import annotations

import struct
import zlib
from typing import NamedTuple

from .boundary import proven_boundary
from .logfile import END_MARK, FIRST_RECORD, FRAMING, HEAD_SIZE, PREFIX, DamagedLog, LogFile

_PAGE = 4096
_CHUNK = 256 << 10
# This much of the log's end is always read forwards, with its checksums.
_CHECKED_STRETCH = 16 << 10
# Once the server is this far ahead, a new search is quicker than reading on.
_FAR_AHEAD = 256 << 10
_ZXID = struct.Struct(">24xQ")


class End(NamedTuple):
    anchor: int  # The start of some record shortly before the end.
    last_record: int
    last_head: bytes
    offset: int

    @property
    def zxid(self) -> int:
        zxid: int = _ZXID.unpack_from(self.last_head)[0]
        return zxid


def find_end(log: LogFile, known: End | None = None) -> End | None:
    """Go on from an end found earlier if the file still has it. None if no record is whole."""
    if known and _still_holds(log, known) and not _written_part(log, known.offset + _FAR_AHEAD):
        anchor = known.anchor if known.offset - known.anchor < _FAR_AHEAD else known.last_record
        return _read_on(log, anchor, known.offset) or known
    if not log.has_header():
        return None
    written = _late_written_offset(log)
    limit = written - _CHECKED_STRETCH
    anchor = proven_boundary(log, limit) or _hop_towards(log, limit)
    end = _read_on(log, anchor, anchor)
    if end is None and anchor > FIRST_RECORD:
        # The anchor is a long torn record, so the last whole one is before it.
        anchor = proven_boundary(log, anchor - 1) or _hop_towards(log, anchor - 1)
        end = _read_on(log, anchor, anchor)
    stopped = end.offset if end else anchor
    if log.claimed_end(stopped) <= written < log.size():
        raise DamagedLog(log.path, stopped, "the records break off, yet data follows")
    return end


def _still_holds(log: LogFile, end: End) -> bool:
    """Truncation removes the end mark; in a replaced file the checksum, zxid or time differs."""
    has_mark = log.read(end.offset - 1, 1) == bytes([END_MARK])
    return has_mark and log.read(end.last_record, HEAD_SIZE) == end.last_head


def _read_on(log: LogFile, anchor: int, offset: int) -> End | None:
    last = None
    while (payload := log.payload_at(offset)) is not None:
        last = offset, payload
        offset += FRAMING + len(payload)
    if last is None:
        return None
    start, payload = last
    head = PREFIX.pack(zlib.adler32(payload), len(payload)) + payload[: HEAD_SIZE - PREFIX.size]
    if len(head) < HEAD_SIZE:
        raise DamagedLog(log.path, start, "the record is too short to be a transaction")
    return End(anchor, start, head, offset)


def _written_part(log: LogFile, offset: int) -> bytes:
    return log.read(offset, _PAGE).rstrip(b"\0")


def _late_written_offset(log: LogFile) -> int:
    """A non-zero byte with zeros after it: the last one written, unless a znode holds many zeros.

    Either will do, as the caller reads on from there.
    """
    written, blank = 0, log.size() // _PAGE + 1
    while blank - written > 1:
        middle = (written + blank) // 2
        if _written_part(log, middle * _PAGE):
            written = middle
        else:
            blank = middle
    return written * _PAGE + len(_written_part(log, written * _PAGE)) - 1


def _hop_towards(log: LogFile, limit: int) -> int:
    """The start of the record that holds an offset, by lengths alone from the top of the file."""
    start = following = FIRST_RECORD
    while following <= limit:
        base, chunk = following, log.read(following, _CHUNK)
        if len(chunk) < PREFIX.size:
            break
        last_prefix = min(limit, base + len(chunk) - PREFIX.size)
        while following <= last_prefix:
            checksum, length = PREFIX.unpack_from(chunk, following - base)
            if not length or checksum >> 32:
                return start
            start, following = following, following + FRAMING + length
    return start
