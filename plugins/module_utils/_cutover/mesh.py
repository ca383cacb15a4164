"""The guards' links to each other: every pair connected, every announcement passed on."""

from __future__ import annotations

import hmac
import json
import secrets
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Sequence

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._host import network
from .._zookeeper.ensemble import Server
from .protocol import State

_NONCE_BYTES = 16
_HANDSHAKE_SECONDS = 2


class Mesh:
    def __init__(self, own_id: int, links: dict[int, socket.socket]) -> None:
        self._own_id = own_id
        self._links = links
        self._announced: dict[tuple[int, State], int] = {}  # with the zxid that came along
        self.lost: dict[int, float] = {}  # when each link ended
        self.news = threading.Condition()
        for peer, link in links.items():
            link.settimeout(None)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._listen, args=(peer, link), daemon=True).start()

    @property
    def is_alone(self) -> bool:
        return len(self.lost) == len(self._links)

    def heard(self) -> Counter[State]:
        with self.news:
            return Counter(state for _, state in self._announced)

    def hosts_in(self, state: State) -> set[int]:
        with self.news:
            return {host for host, announced in self._announced if announced is state}

    def mark(self) -> int:
        """The highest zxid that a host had in memory once its clients were blocked."""
        with self.news:
            return max((zxid for (_, state), zxid in self._announced.items() if state is State.DRAINED), default=0)

    def tell(self, state: State, zxid: int) -> None:
        self._learn(self._own_id, state, zxid)

    def close(self, timeout: float) -> None:
        """Wait for the others to hang up too: closing on unread data would discard our last words."""
        for link in self._links.values():
            with suppress(OSError):
                link.shutdown(socket.SHUT_WR)
        with self.news:
            self.news.wait_for(lambda: self.is_alone, timeout)

    def _learn(self, host: int, state: State, zxid: int) -> None:
        with self.news:
            if (host, state) not in self._announced:
                self._announced[host, state] = zxid
                for link in self._links.values():
                    with suppress(OSError):
                        link.sendall(json.dumps([host, state.value, zxid]).encode() + b"\n")
                self.news.notify_all()

    def _listen(self, peer: int, link: socket.socket) -> None:
        with suppress(OSError, ValueError):
            for line in link.makefile("rb"):
                host, state, zxid = json.loads(line)
                self._learn(host, State(state), zxid)
        with self.news:
            self.lost[peer] = time.monotonic()
            self.news.notify_all()


def connect(own: Server, servers: Sequence[Server], key: bytes, timeout: float) -> Mesh:
    """Meet the other guards on the quorum port: the future ensemble needs it open, and only a leader binds it."""
    deadline = time.monotonic() + timeout
    links: dict[int, socket.socket] = {}
    with network.bound_socket(network.wildcard_for(own["host"]), own["quorum_port"]) as listener:
        listener.listen()
        for peer in sorted(servers, key=lambda server: server["id"]):
            while peer["id"] != own["id"] and peer["id"] not in links:
                left = deadline - time.monotonic()
                if left <= 0:
                    raise MigrationError(
                        f"the guard on {peer['host']} was not met on the quorum port. "
                        f"Open port {own['quorum_port']} between the dests"
                    )
                try:
                    if peer["id"] < own["id"]:
                        link = socket.create_connection(Endpoint(peer["host"], peer["quorum_port"]), left)
                    else:
                        listener.settimeout(left)
                        link = listener.accept()[0]
                        link.settimeout(_HANDSHAKE_SECONDS)
                    links[_handshake(link, own["id"], key)] = link
                except OSError:
                    time.sleep(0.02)
    return Mesh(own["id"], links)


def _handshake(link: socket.socket, own_id: int, key: bytes) -> int:
    """Each side proves to the other, and to no third, that it has this attempt's key. Returns the other's id."""

    def exchange(ours: bytes) -> bytes:
        link.sendall(ours)
        theirs = b""
        while len(theirs) < len(ours) and (more := link.recv(len(ours) - len(theirs))):
            theirs += more
        return theirs

    greeting = bytes([own_id]) + secrets.token_bytes(_NONCE_BYTES)
    reply = exchange(greeting)
    proof = exchange(hmac.digest(key, greeting + reply, "sha256"))
    if not reply or reply[0] == own_id or not hmac.compare_digest(proof, hmac.digest(key, reply + greeting, "sha256")):
        link.close()
        raise ConnectionError("not a guard of this attempt")
    return reply[0]
