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
from enum import Enum
from typing import Iterable, Mapping, Sequence

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._host import network
from .._zookeeper.ensemble import Server
from .protocol import State

_NONCE_BYTES = 16
_HANDSHAKE_SECONDS = 2
_HEARTBEAT_SECONDS = 0.2


class Sighting(str, Enum):
    """Where a client's session has been seen."""

    ON_STANDBY = "ON_STANDBY"
    ON_HOLDER = "ON_HOLDER"


class Mesh:
    """A host passes on what it has learnt before it says anything new, so no effect is heard before its cause."""

    def __init__(self, own_id: int, links: dict[int, socket.socket]) -> None:
        self._own_id = own_id
        self._links = links
        self._announced: dict[tuple[int, State], tuple[int, float]] = {}  # with its zxid, and when it came
        self._sessions: dict[Sighting, set[int]] = {sighting: set() for sighting in Sighting}
        self.gone: set[int] = set()  # the peers that have hung up
        self._news = threading.Condition()
        self._has_news = False
        self._closed = threading.Event()
        self.last_heard = dict.fromkeys(links, time.monotonic())  # by peer
        for link in links.values():
            link.settimeout(None)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for peer, link in links.items():
            threading.Thread(target=self._listen, args=(peer, link), daemon=True).start()
        threading.Thread(target=self._beat, daemon=True).start()

    @property
    def is_alone(self) -> bool:
        return len(self.gone) == len(self._links)

    def heard(self) -> Counter[State]:
        with self._news:
            return Counter(state for _, state in self._announced)

    def hosts_in(self, state: State) -> set[int]:
        with self._news:
            return {host for host, announced in self._announced if announced is state}

    def zxids(self, state: State) -> list[int]:
        with self._news:
            return [zxid for (_, announced), (zxid, _) in self._announced.items() if announced is state]

    def moments(self, *states: State) -> list[float]:
        """When each announcement of these states came, the earliest first."""
        with self._news:
            return [moment for (_, state), (_, moment) in self._announced.items() if state in states]

    def mark(self) -> int:
        """The highest zxid that a host had in memory once its clients were blocked, or that a standby has on disk."""
        return max([0, *self.zxids(State.DRAINED), *self.zxids(State.STOPPED)])

    def sessions(self, *sightings: Sighting) -> set[int]:
        with self._news:
            return {session for sighting in sightings for session in self._sessions[sighting]}

    def tell(self, state: State, zxid: int) -> None:
        self._learn(self._own_id, state, zxid)

    def tell_of(self, sighting: Sighting, sessions: Iterable[int]) -> None:
        with self._news:
            if unheard := set(sessions) - self._sessions[sighting]:
                self._sessions[sighting] |= unheard
                self._pass_on({"sighting": sighting.value, "sessions": sorted(unheard)})

    def await_news(self, timeout: float) -> None:
        """Return at once if there has been any since the last call."""
        with self._news:
            self._news.wait_for(lambda: self._has_news, timeout)
            self._has_news = False

    def hang_up(self) -> None:
        self._closed.set()
        for link in self._links.values():
            with suppress(OSError):
                link.shutdown(socket.SHUT_WR)

    def close(self, timeout: float) -> None:
        """Wait for the others to hang up too: closing on unread data would discard our last words."""
        self.hang_up()
        with self._news:
            self._news.wait_for(lambda: self.is_alone, timeout)

    def _learn(self, host: int, state: State, zxid: int) -> None:
        with self._news:
            if (host, state) not in self._announced:
                self._announced[host, state] = zxid, time.monotonic()
                self._pass_on({"host": host, "state": state.value, "zxid": zxid})

    def _pass_on(self, message: Mapping[str, object]) -> None:
        self._send(message)
        self._has_news = True
        self._news.notify_all()

    def _send(self, message: Mapping[str, object]) -> None:
        for link in self._links.values():
            with suppress(OSError):
                link.sendall(json.dumps(message).encode() + b"\n")

    def _beat(self) -> None:
        """A host that loses power closes no connection."""
        while not self._closed.wait(_HEARTBEAT_SECONDS):
            with self._news:
                self._send({})

    def _listen(self, peer: int, link: socket.socket) -> None:
        with suppress(OSError, ValueError):
            for message in map(json.loads, link.makefile("rb")):
                self.last_heard[peer] = time.monotonic()
                if "state" in message:
                    self._learn(message["host"], State(message["state"]), message["zxid"])
                elif "sighting" in message:
                    self.tell_of(Sighting(message["sighting"]), message["sessions"])
        with self._news:
            self.gone.add(peer)
            self._news.notify_all()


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
