"""Asking a server which of many znodes have changed, without reading any of them.

A client that reconnects sends its watched paths with the last zxid that it saw, and the server fires the
watches of those that have changed since. kazoo lacks that request, so it is made here.
"""

from __future__ import annotations

import struct
from typing import Sequence

from .session import Session

_PATHS_PER_REQUEST = 1000  # of up to 1 KB each, under the server's limit of 1 MB


class _SetWatches:
    type = 101

    def __init__(self, zxid: int, paths: Sequence[str]) -> None:
        self._zxid = zxid
        self._paths = [path.encode() for path in paths]

    def serialize(self) -> bytes:
        data_watches = b"".join(struct.pack("!i", len(path)) + path for path in self._paths)
        no_other_watches = struct.pack("!ii", 0, 0)
        return struct.pack("!qi", self._zxid, len(self._paths)) + data_watches + no_other_watches

    @classmethod
    def deserialize(cls, _buffer: bytes, _offset: int) -> bool:
        return True


def changed_since(session: Session, zxid: int, paths: Sequence[str]) -> set[str]:
    """Those that were written, created or deleted after this transaction."""
    session.client._data_watchers.update((path, set()) for path in paths)
    for start in range(0, len(paths), _PATHS_PER_REQUEST):
        session.result(session.send(_SetWatches(zxid, paths[start : start + _PATHS_PER_REQUEST])), paths[start])
    # The events come before the answer, and kazoo forgets a path as it reads its event. It forgets them
    # all when it loses the connection, which errs on the safe side.
    return {path for path in paths if session.client._data_watchers.pop(path, None) is None}
