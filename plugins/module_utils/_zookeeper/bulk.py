"""Reading many small znodes with few requests, which ZooKeeper allows from 3.6 and kazoo does not offer.

kazoo's cost is per request, and on a large cluster it would be most of the time of a roll's checks or a comparison.
"""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import Callable, Iterable, Iterator, Sequence

from .session import Node, Session, Unavailable, as_node

# Below this it saves nothing, and old servers are spared a request that makes them hang up.
WORTHWHILE = 1000
_PATHS_PER_REQUEST = 500
_MOST_AT_ONCE = 4 * _PATHS_PER_REQUEST
# The server builds the replies in its heap, however large they are.
_BYTES_AT_ONCE = 4 << 20
_FIRST_AT_ONCE = 4

_GET_DATA = 4
_HEADER = struct.Struct("!i?i")  # the operation, whether this is the end, and an error code
_INT = struct.Struct("!i")


class _MultiRead:
    type = 22

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    def serialize(self) -> bytes:
        header, no_watch = _HEADER.pack(_GET_DATA, False, -1), b"\0"
        reads = (header + _INT.pack(len(path)) + path + no_watch for path in map(str.encode, self._paths))
        return b"".join(reads) + _HEADER.pack(-1, True, -1)

    @classmethod
    def deserialize(cls, buffer: bytes, offset: int) -> list[Node]:
        """None for each read that failed."""
        from kazoo.protocol.serialization import stat_struct
        from kazoo.protocol.states import ZnodeStat

        found: list[Node] = []
        while True:
            operation, is_end, _ = _HEADER.unpack_from(buffer, offset)
            if is_end:
                return found
            size = max(0, _INT.unpack_from(buffer, offset + _HEADER.size)[0])
            offset += _HEADER.size + _INT.size
            if operation == _GET_DATA:
                stat = ZnodeStat._make(stat_struct.unpack_from(buffer, offset + size))
                found.append((bytes(buffer[offset : offset + size]), stat))
                offset += size + stat_struct.size
            else:
                found.append(None)


def try_out(session: Session) -> None:
    """Learn whether this server reads in bulk. Call it with no other request in flight."""
    if session.reads_in_bulk is None:
        session.reads_in_bulk = False
        try:
            session.reads_in_bulk = bool(session.result(session.send(_MultiRead(["/zookeeper"])), "/zookeeper"))
        except Unavailable:
            # An old server hangs up, which may cost one more request before kazoo has reconnected.
            with suppress(Unavailable):
                session.sync()


def ask(session: Session, paths: Sequence[str]) -> Callable[[], list[Node]]:
    """Send for up to a few hundred znodes, and return the call that collects them."""
    if not session.reads_in_bulk:
        pending = [session.client.get_async(path) for path in paths]
        return lambda: list(map(as_node, map(session.result, pending, paths)))
    sent = session.send(_MultiRead(paths))

    def collect() -> list[Node]:
        found: list[Node] = session.result(sent, paths[0])
        # The plain way tells a missing znode from one that we may not read.
        return [node or session.get(path) for node, path in zip(found, paths)]

    return collect


def data_of(session: Session, paths: Sequence[str]) -> Iterator[bytes | None]:
    """Each znode's data, or None if there is no such znode."""
    if len(paths) >= WORTHWHILE:
        try_out(session)
    done, count, largest = 0, _FIRST_AT_ONCE, 1
    # The sizes are not known, so start small, and go by the largest so far.
    while some := paths[done : done + count]:
        nodes = _in_chunks(session, some) if session.reads_in_bulk else session.get_all(some)
        found = [node[0] if node else None for node in nodes]
        yield from found
        largest = max(largest, *(len(data or b"") for data in found))
        done, count = done + len(some), max(1, min(_MOST_AT_ONCE, 4 * count, _BYTES_AT_ONCE // largest))


def within_limit(paths: Sequence[str], sizes: Iterable[int]) -> Iterator[list[str]]:
    """The paths, in as few parts as may each be asked for at once."""
    part: list[str] = []
    total = 0
    for path, size in zip(paths, sizes):
        if part and total + size > _BYTES_AT_ONCE:
            yield part
            part, total = [], 0
        part.append(path)
        total += size
    if part:
        yield part


def _in_chunks(session: Session, paths: Sequence[str]) -> Iterator[Node]:
    chunks = [paths[start : start + _PATHS_PER_REQUEST] for start in range(0, len(paths), _PATHS_PER_REQUEST)]
    for collect in [ask(session, chunk) for chunk in chunks]:
        yield from collect()
