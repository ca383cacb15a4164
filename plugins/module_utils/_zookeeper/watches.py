"""Asking a server which of many znodes have changed, without reading any of them.

A client that reconnects sends its watched paths with the last zxid that it saw, and the server fires the
watches of those that have changed since. kazoo lacks that request, so it is made here.
"""

from __future__ import annotations

import struct
from typing import Any, Sequence

from . import wire
from .session import Session

# Of up to 1 KB each, and each named twice at most, under the server's limit of 1 MB.
_PATHS_PER_REQUEST = 500
# A server keeps watches in its heap until the session ends, and then holds up writes while it drops them.
MOST_PER_SESSION = 5000


class SetWatches:
    type = wire.SET_WATCHES

    def __init__(self, zxid: int, on_data: Sequence[str], on_children: Sequence[str]) -> None:
        self._body = struct.pack("!q", zxid) + wire.strings(on_data) + wire.strings([]) + wire.strings(on_children)

    def serialize(self) -> bytes:
        return self._body

    def deserialize(self, _buffer: bytes, _offset: int) -> Any:
        return True


class Changes:
    """Those after one transaction. A znode's watch stays set, so asking again for the same one costs nothing."""

    def __init__(self, session: Session, zxid: int, *, with_children: bool = False) -> None:
        self._session, self._zxid, self._with_children = session, zxid, with_children
        self._asked: set[str] = set()

    def among(self, paths: Sequence[str]) -> set[str]:
        """Those that were written, created or deleted, as of the session's last answer."""
        session = self._session
        new = [path for path in paths if path not in self._asked]
        for start in range(0, len(new), _PATHS_PER_REQUEST):
            some = new[start : start + _PATHS_PER_REQUEST]
            for watchers in self._watchers():
                watchers.update((path, set()) for path in some)
            with session.pace.turn():
                session.result(session.send(SetWatches(self._zxid, some, some * self._with_children)), some[0])
            self._asked.update(some)
            session.watched += len(some)
        # The events come before the answer, and kazoo forgets a path as it reads its event. It forgets them
        # all when it loses the connection, which errs on the safe side.
        return {path for watchers in self._watchers() for path in paths if path not in watchers}

    def _watchers(self) -> list[dict[str, set[object]]]:
        client = self._session.client
        return [client._data_watchers, client._child_watchers] if self._with_children else [client._data_watchers]
