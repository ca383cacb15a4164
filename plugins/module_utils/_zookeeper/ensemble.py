"""Members of an ensemble, what they answer, and the ids that the dest hosts take beside the source's."""

from __future__ import annotations

import re
import zlib
from typing import Iterable, Mapping, NamedTuple, Sequence, TypedDict

from .._core.endpoints import Endpoint, is_wildcard
from .._core.errors import MigrationError

DEFAULT_QUORUM_PORT = 2888
DEFAULT_ELECTION_PORT = 3888

# A session id has one byte for its server's id, and 255 marks a TTL node.
HIGHEST_ID = 254
# ZooKeeper 3.5.3, and a later one that emulates it, takes the znodes of a higher id's sessions for TTL nodes.
_HIGHEST_PLAIN_ID = 127
_BLOCK = 5
_ROOM_TO_GROW = 10

_PORT = r"\+?(\d+)"
_ADDRESS = re.compile(rf"(?:\[([^\]]+)\]|([^:\[\]]+)):{_PORT}:{_PORT}(?::(participant|observer))?:*", re.IGNORECASE)
# ZooKeeper takes any key that begins so for part of a hierarchical quorum.
_GROUP_PREFIXES = ("group", "weight")
MEMBERSHIP_PREFIXES = ("server.", *_GROUP_PREFIXES)


class Server(TypedDict):
    id: int
    host: str
    quorum_port: int
    election_port: int


class Member(NamedTuple):
    """A ``server.N`` line."""

    addresses: list[Server]  # several with multiAddress
    votes: bool
    client: Endpoint | None
    secure_client: Endpoint | None

    @property
    def server(self) -> Server:
        return self.addresses[0]

    def client_endpoint(self, usual_port: int, *, uses_tls: bool) -> Endpoint:
        """Where other hosts reach it as clients. A line need not give the port."""
        host, port = (self.secure_client if uses_tls else self.client) or (self.server["host"], usual_port)
        return Endpoint(self.server["host"] if is_wildcard(host) else host, port)


class Ensembles(NamedTuple):
    """Both ensembles, as their clients reach them."""

    source: list[Endpoint]  # those that serve, the leader first
    dests: Sequence[Endpoint]
    dest_ids: list[int]
    chroot: str


def members(settings: Mapping[str, str]) -> dict[int, Member]:
    lines = ((key, value) for key, value in settings.items() if key.startswith("server."))
    return {member.server["id"]: member for member in (_member(*line) for line in lines)}


def groups(settings: Mapping[str, str]) -> dict[str, str]:
    """The lines of a hierarchical quorum."""
    return {key: value for key, value in settings.items() if key.startswith(_GROUP_PREFIXES)}


def without_wildcards(views: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The first server's settings. Where it calls itself 0.0.0.0, another's line for it stands in."""
    merged = dict(views[0])
    for view in views[1:]:
        for number, member in members(merged).items():
            if is_wildcard(member.server["host"]):
                merged[f"server.{number}"] = view.get(f"server.{number}", merged[f"server.{number}"])
    return merged


def server_lines(servers: Iterable[Server], role: str) -> dict[str, str]:
    """Entries with the same id are the addresses of one server."""
    addresses: dict[int, list[str]] = {}
    for server in servers:
        quorum = Endpoint(server["host"], server["quorum_port"])
        addresses.setdefault(server["id"], []).append(f"{quorum}:{server['election_port']}")
    return {f"server.{number}": f"{'|'.join(each)}:{role}" for number, each in addresses.items()}


def choose_ids(kept: Mapping[str, int | None], source_ids: Iterable[int], cluster_id: str) -> dict[str, int]:
    """Give each dest an id above all of the source's, keeping those that they have.

    A source voter hangs up on a lower id. The block is picked by the cluster's id and lies well clear
    of the source's, so that the source can grow, and another cluster's migration seldom meets ours.
    """
    highest = max(source_ids)
    ids = {name: own for name, own in kept.items() if own is not None and own > highest}
    start = (min(ids.values()) - 1) // _BLOCK * _BLOCK if ids else _block_start(highest, cluster_id)
    free = (n for n in range(max(start, highest) + 1, HIGHEST_ID + 1) if n not in ids.values())
    for name in sorted(set(kept) - set(ids)):
        ids[name] = next(free, 0)
    if 0 in ids.values():
        raise MigrationError(
            f"The source has a server with id {highest}, which leaves no room above it: a dest's id must be "
            f"higher than every source id and at most {HIGHEST_ID}. The source's owner must renumber it."
        )
    return {name: ids[name] for name in kept}


def _block_start(highest: int, cluster_id: str) -> int:
    ceiling = _HIGHEST_PLAIN_ID if highest + _BLOCK <= _HIGHEST_PLAIN_ID else HIGHEST_ID
    starts = range((highest // _ROOM_TO_GROW + 2) * _ROOM_TO_GROW, ceiling - _BLOCK + 1, _BLOCK)
    return starts[zlib.crc32(cluster_id.encode()) % len(starts)] if starts else highest


def _member(key: str, value: str) -> Member:
    quorum, *clients = value.replace(" ", "").rstrip(";").split(";")
    matches = list(map(_ADDRESS.fullmatch, quorum.rstrip("|").split("|")))
    parts = [match.groups() for match in matches if match]
    roles = {role.lower() for *_, role in parts if role}
    number = re.fullmatch(_PORT, key.partition(".")[2])
    if not number or len(parts) < len(matches) or len(roles) > 1 or len(clients) > 2:
        raise MigrationError(f"{key}={value} is not a server line. Write server.ID=HOST:PORT:PORT.")
    addresses = [
        Server(id=int(number[1]), host=bracketed or plain, quorum_port=int(first), election_port=int(second))
        for bracketed, plain, first, second, _ in parts
    ]
    client, secure_client = map(_client, [*clients, "", ""][:2])
    return Member(addresses, roles != {"observer"}, client, secure_client)


def _client(text: str) -> Endpoint | None:
    text = text.rstrip(":")
    return Endpoint.parse(text if ":" in text else f"0.0.0.0:{text}") if text else None


class Serving(TypedDict):
    """A server's answer to `srvr`."""

    version: str
    mode: str
    zxid: int
    nodes: int
    clients: int | None
    largest_write: int  # in bytes; only a leader knows it


class Connection(TypedDict):
    address: str
    port: int
    timeout_ms: int


def serving(answers: Mapping[Endpoint, Serving | None]) -> list[Endpoint]:
    return [endpoint for endpoint, answer in answers.items() if answer]


def for_reading(answers: Mapping[Endpoint, Serving | None]) -> list[Endpoint]:
    """Followers, then observers, which may be far away, and only then the leader, on which all writes wait."""
    ranks = {"follower": 0, "observer": 1}
    modes = {endpoint: answer["mode"] for endpoint, answer in answers.items() if answer}
    return sorted(answers, key=lambda each: ranks.get(modes[each], 2) if each in modes else 3)
