"""Having a new ensemble commit a transaction that changes nothing, with no client library."""

from __future__ import annotations

import socket
import struct
from contextlib import suppress

from .._core.endpoints import Endpoint
from . import access

_TIMEOUT_SECONDS = 3
_DELETE, _CLOSE_SESSION = 2, -11
_PATH = b"/zk_migration-no-such-znode"
_NO_SUCH_VERSION = 2**31 - 1

_REQUESTS = (
    # The protocol's version, the last zxid seen, the timeout, no session yet, its password, and not read-only.
    struct.pack(">iqiqi16s?", 0, 0, _TIMEOUT_SECONDS * 1000, 0, 16, b"", False),
    # Opening a session is a transaction unless the session is local. A request that fails always is one.
    struct.pack(f">iii{len(_PATH)}si", 1, _DELETE, len(_PATH), _PATH, _NO_SUCH_VERSION),
    struct.pack(">ii", 2, _CLOSE_SESSION),
)


def attempt(endpoint: Endpoint) -> None:
    """Any other client's write does as well, so a failure is of no account."""
    with suppress(OSError), socket.create_connection(endpoint, _TIMEOUT_SECONDS) as plain:
        link = access.current().secure(plain, endpoint.host)
        with link, link.makefile("rb") as answers:
            for request in _REQUESTS:
                link.sendall(struct.pack(">i", len(request)) + request)
                answers.read(int.from_bytes(answers.read(4), "big"))
