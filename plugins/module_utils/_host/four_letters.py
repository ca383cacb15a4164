"""ZooKeeper's four-letter words, over a plain socket."""

from __future__ import annotations

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Sequence

from .._model import zxid
from .._model.endpoints import Endpoint
from .._model.facts import Connection, Serving

VOTER_MODES = ("leader", "follower")

_TIMEOUT_SECONDS = 3
_CONNECTION = re.compile(r"^ /(\S+):\d+\[.*sid=(0x\w+).*?,to=(\d+)", re.MULTILINE)


def srvr(endpoint: Endpoint, through: socket.socket | None = None) -> Serving | None:
    """None unless it serves. `through` is a socket that is bound and not yet connected."""
    fields = dict(re.findall(r"^([\w ]+): (.*)$", _ask(endpoint, b"srvr", through), re.MULTILINE))
    if "Node count" not in fields:
        return None
    return Serving(
        version=re.split("[-,]", fields["Zookeeper version"])[0],
        mode=fields["Mode"],
        zxid=zxid.from_hex(fields["Zxid"]),
        nodes=int(fields["Node count"]),
        clients=int(fields["Connections"]) - 1,
    )


def srvr_all(endpoints: Sequence[Endpoint]) -> dict[Endpoint, Serving | None]:
    with ThreadPoolExecutor() as pool:
        return dict(zip(endpoints, pool.map(srvr, endpoints)))


def cons(endpoint: Endpoint) -> dict[str, Connection]:
    """The connected sessions by their ids; none where the word is not allowed."""
    return {
        session: Connection(address=address.strip("[]"), timeout_ms=int(timeout))
        for address, session, timeout in _CONNECTION.findall(_ask(endpoint, b"cons", None))
    }


def _ask(endpoint: Endpoint, word: bytes, through: socket.socket | None) -> str:
    try:
        with through or socket.create_connection(endpoint, _TIMEOUT_SECONDS) as link:
            if through:
                link.settimeout(_TIMEOUT_SECONDS)
                link.connect(endpoint)
            link.sendall(word)
            with link.makefile(errors="replace") as answer:
                return answer.read()
    except OSError:
        return ""
