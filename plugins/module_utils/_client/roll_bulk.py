"""Reading many small znodes with few requests, which ZooKeeper allows from 3.6 and kazoo does not offer.

kazoo's cost is per request, and for a batch of a large cluster it would be most of the roll's overhead.
"""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import Any, Iterator, Sequence

from .session import Session, Unavailable

# Below this it saves nothing, and old servers are spared a request that makes them hang up.
_WORTHWHILE = 1000
_PATHS_PER_REQUEST = 500
_IN_FLIGHT = 4

_GET_DATA = 4
_HEADER = struct.Struct("!i?i")  # the operation, whether this is the end, and an error code
_INT = struct.Struct("!i")
_STAT_SIZE = 68


class _MultiRead:
    type = 22

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    def serialize(self) -> bytes:
        header, no_watch = _HEADER.pack(_GET_DATA, False, -1), b"\0"
        reads = (header + _INT.pack(len(path)) + path + no_watch for path in map(str.encode, self._paths))
        return b"".join(reads) + _HEADER.pack(-1, True, -1)

    @classmethod
    def deserialize(cls, buffer: bytes, offset: int) -> list[bytes | None]:
        """None for each read that failed."""
        found: list[bytes | None] = []
        while True:
            operation, is_end, _ = _HEADER.unpack_from(buffer, offset)
            if is_end:
                return found
            size = max(0, _INT.unpack_from(buffer, offset + _HEADER.size)[0])
            offset += _HEADER.size + _INT.size
            if operation == _GET_DATA:
                found.append(bytes(buffer[offset : offset + size]))
                offset += size + _STAT_SIZE
            else:
                found.append(None)


def data_of(session: Session, paths: Sequence[str]) -> Iterator[bytes | None]:
    """Each znode's data, or None if there is no such znode."""
    if len(paths) < _WORTHWHILE or not _is_supported(session, paths[0]):
        yield from _one_by_one(session, paths)
        return
    chunks = [paths[start : start + _PATHS_PER_REQUEST] for start in range(0, len(paths), _PATHS_PER_REQUEST)]
    for start in range(0, len(chunks), _IN_FLIGHT):
        for chunk, pending in [(each, _send(session, each)) for each in chunks[start : start + _IN_FLIGHT]]:
            found = session.result(pending, chunk[0])
            # The plain way tells a missing znode from one that we may not read.
            yield from _one_by_one(session, chunk) if None in found else found


def _one_by_one(session: Session, paths: Sequence[str]) -> Iterator[bytes | None]:
    return (answer[0] if answer else None for answer in session.get_all(paths))


def _is_supported(session: Session, path: str) -> bool:
    with suppress(Unavailable):
        return bool(session.result(_send(session, [path]), path))
    # An old server hangs up, which may cost one more request before kazoo has reconnected.
    with suppress(Unavailable):
        session.sync()
    return False


def _send(session: Session, paths: Sequence[str]) -> Any:
    pending = session.client.handler.async_result()
    session.client._call(_MultiRead(paths), pending)
    return pending
