"""Asking a dest for many ACLs. No server reads those in bulk, and kazoo spends 0.1 ms on each request.

So kazoo gets one empty request. While its thread reads the answer, we have the connection, and send the real ones on
it in one go. The session must have no watch, and no other request in flight. A source is never asked in this way.
"""

from __future__ import annotations

import socket
import struct
from contextlib import suppress
from typing import Any, Callable, Sequence

from . import wire
from .session import TIMEOUT_SECONDS, Session
from .watches import SetWatches

_XID = 1
_REQUEST = struct.Struct("!iii")  # its length, its xid and the operation
_REPLY = struct.Struct("!ii8x")  # its length and its xid. The error code follows.
_SUCCESS, _MISSING = wire.INT.pack(0), wire.INT.pack(wire.NO_NODE)


class Reply(bytes):
    """As it came, so that those of several servers are compared at once: an error code, the ACL and the stat."""

    @property
    def is_refused(self) -> bool:
        return not self.startswith((_SUCCESS, _MISSING))

    @property
    def stat(self) -> wire.Stat | None:
        return wire.stat_at(self, -wire.STAT_SIZE) if self.startswith(_SUCCESS) else None

    @property
    def packed_acl(self) -> bytes:
        return self[wire.INT.size : -wire.STAT_SIZE]

    @property
    def acl(self) -> Any:
        from kazoo.protocol.serialization import GetACL

        return GetACL.deserialize(self, wire.INT.size)[0]


class _Burst(SetWatches):
    def __init__(self, session: Session, paths: Sequence[str]) -> None:
        super().__init__(0, [], [])
        self._connection, self._count = session.client._connection, len(paths)
        bodies = map(wire.string, paths)
        self._requests = b"".join(_REQUEST.pack(8 + len(body), _XID, wire.GET_ACL) + body for body in bodies)

    def deserialize(self, _buffer: bytes, _offset: int) -> list[Reply]:
        from kazoo.exceptions import ConnectionLoss

        link: socket.socket = self._connection._socket
        link.settimeout(TIMEOUT_SECONDS)
        try:
            link.sendall(self._requests)
            with link.makefile("rb") as stream:
                return [_next_reply(stream.read) for _ in range(self._count)]
        except (OSError, struct.error):
            # Or kazoo would take what is left of these replies for its own.
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            raise ConnectionLoss from None
        finally:
            link.setblocking(False)


def ask_acls(session: Session, paths: Sequence[str]) -> Callable[[], list[Reply]]:
    """Send for a few hundred, and return the call that collects them."""
    sent = session.send(_Burst(session, paths))
    return lambda: session.result(sent, paths[0])


def _next_reply(read: Callable[[int], bytes]) -> Reply:
    length, xid = _REPLY.unpack(read(_REPLY.size))
    rest = length + wire.INT.size - _REPLY.size
    if xid != _XID or len(reply := Reply(read(rest))) < rest:
        raise ConnectionError
    return reply
