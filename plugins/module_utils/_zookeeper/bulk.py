"""Reading many znodes with few requests, which ZooKeeper allows from 3.6 and kazoo does not offer.

A request costs a server and kazoo far more than a small znode does. An older server is asked for each znode by itself.
"""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import Any, Callable, Iterable, Iterator, Sequence

from .._core import versions
from . import four_letters, wire
from .session import Node, Session, Unavailable

PATHS_PER_REQUEST = 500

# Below this, finding out whether the server can costs more than it saves.
_WORTHWHILE = 20
_SINGLY_AT_ONCE = 100
# The server builds the replies in its heap, however large they are.
_BYTES_AT_ONCE = 4 << 20
_FIRST_AT_ONCE = 4

_HEADER = struct.Struct("!i?i")  # the operation, whether this is the end, and an error code
_REFUSED = object()


class _MultiRead:
    type = 22

    def __init__(self, operation: int, paths: Sequence[str]) -> None:
        self._operation, self._paths = operation, paths

    def serialize(self) -> bytes:
        header, no_watch = _HEADER.pack(self._operation, False, -1), b"\0"
        reads = (header + wire.string(path) + no_watch for path in self._paths)
        return b"".join(reads) + _HEADER.pack(-1, True, -1)

    @classmethod
    def deserialize(cls, buffer: bytes, offset: int) -> list[Any]:
        """For each read a `Node` or a list of names, None if there is no such znode, or else `_REFUSED`."""
        found: list[Any] = []
        while True:
            operation, is_end, error = _HEADER.unpack_from(buffer, offset)
            offset += _HEADER.size
            if is_end:
                return found
            if operation == wire.GET_DATA:
                data, offset = wire.bytes_at(buffer, offset)
                found.append((data, wire.stat_at(buffer, offset)))
                offset += wire.STAT_SIZE
            elif operation == wire.GET_CHILDREN:
                names, offset = wire.strings_at(buffer, offset)
                found.append(names)
            else:
                found.append(None if error == wire.NO_NODE else _REFUSED)
                offset += wire.INT.size


class _CountDescendants:
    type = 104

    def __init__(self, path: str) -> None:
        self._path = path

    def serialize(self) -> bytes:
        return wire.string(self._path)

    @classmethod
    def deserialize(cls, buffer: bytes, offset: int) -> int:
        return int(wire.INT.unpack_from(buffer, offset)[0])


def try_out(session: Session) -> None:
    """Learn whether this server reads in bulk. Call it with no other request in flight."""
    if session.reads_in_bulk is not None:
        return
    session.reads_in_bulk = False
    if (serving := four_letters.srvr(session.endpoint)) and versions.lacks_bulk_reads(serving["version"]):
        return
    try:
        session.reads_in_bulk = bool(session.result(session.send(_MultiRead(wire.GET_DATA, ["/zookeeper"])), "/"))
    except Unavailable:
        # An old server hangs up, which may cost one more request before kazoo has reconnected.
        with suppress(Unavailable):
            session.sync()


def ask(session: Session, paths: Sequence[str]) -> Callable[[], list[Node]]:
    """Send for the znodes of one request, and return the call that collects them."""
    if not session.reads_in_bulk:
        return lambda: list(session.get_all(paths))
    return _send(session, wire.GET_DATA, paths, session.get)


def read(session: Session, paths: Sequence[str]) -> list[Node]:
    """Znodes that are known to be `within_limit`."""
    return _in_turns(session, paths, lambda some: ask(session, some)())


def nodes_of(session: Session, paths: Sequence[str], most_at_once: int = PATHS_PER_REQUEST) -> Iterator[Node]:
    """Znodes of unknown sizes. It starts small, and goes by the largest so far."""
    if len(paths) >= _WORTHWHILE:
        try_out(session)
    done, count, largest = 0, _FIRST_AT_ONCE, 1
    while some := paths[done : done + count]:
        yield from (nodes := read(session, some))
        largest = max(largest, *(len(node[0]) if node else 0 for node in nodes))
        done, count = done + len(some), max(1, min(most_at_once, 4 * count, _BYTES_AT_ONCE // largest))


def data_of(session: Session, paths: Sequence[str]) -> Iterator[bytes | None]:
    return (node[0] if node else None for node in nodes_of(session, paths))


def listings(session: Session, parents: Sequence[str]) -> list[list[str] | None]:
    """The names of each one's children."""
    if session.reads_in_bulk:
        return _in_turns(session, parents, lambda some: _send(session, wire.GET_CHILDREN, some, session.children)())
    return _in_turns(session, parents, lambda some: session.pipeline(session.client.get_children_async, some))


def acls(session: Session, paths: Sequence[str]) -> list[Any]:
    """Each with its stat. No server reads these in bulk."""
    return _in_turns(session, paths, lambda some: session.pipeline(session.client.get_acls_async, some), singly=True)


def count_under(session: Session, roots: Iterable[str]) -> int | None:
    """With the roots, if the server can tell. It goes through all its znodes for each, so never ask a source."""
    if not session.reads_in_bulk:
        return None
    counts = (session.result(session.send(_CountDescendants(root)), root) for root in roots)
    return sum(count + 1 for count in counts if count is not None)


def within_limit(paths: Iterable[str], sizes: Iterable[int], limit: int = _BYTES_AT_ONCE) -> Iterator[list[str]]:
    """The paths, in as few parts as may each be asked for at once."""
    part: list[str] = []
    total = 0
    for path, size in zip(paths, sizes):
        if part and total + size > limit:
            yield part
            part, total = [], 0
        part.append(path)
        total += size
    if part:
        yield part


def _send(
    session: Session, operation: int, paths: Sequence[str], singly: Callable[[str], Any]
) -> Callable[[], list[Any]]:
    sent = session.send(_MultiRead(operation, paths))
    # The plain way says why a read was refused.
    return lambda: [singly(p) if each is _REFUSED else each for each, p in zip(session.result(sent, paths[0]), paths)]


def _in_turns(
    session: Session, paths: Sequence[str], answers: Callable[[Sequence[str]], Iterable[Any]], *, singly: bool = False
) -> list[Any]:
    found: list[Any] = []
    step = _SINGLY_AT_ONCE if singly or not session.reads_in_bulk else PATHS_PER_REQUEST
    for start in range(0, len(paths), step):
        with session.pace.turn():
            found += answers(paths[start : start + step])
    return found
