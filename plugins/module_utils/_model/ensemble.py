"""Members of an ensemble, and the ids that the dest hosts take beside the source's."""

from __future__ import annotations

import re
import zlib
from typing import Iterable, Mapping, NamedTuple, Sequence, TypedDict

from .endpoints import Endpoint
from .errors import MigrationError

DEFAULT_QUORUM_PORT = 2888
DEFAULT_ELECTION_PORT = 3888

# A session id has one byte for its server's id, and 255 marks a TTL node.
HIGHEST_ID = 254
# ZooKeeper 3.5.3, and a later one that emulates it, takes the znodes of a higher id's sessions for TTL nodes.
_HIGHEST_PLAIN_ID = 127
_BLOCK = 5
_ROOM_TO_GROW = 10

_SERVER = re.compile(
    r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<plain>[^:;|]+)):(?P<quorum>\d+):(?P<election>\d+)"
    r"(?:\|[^;]*?)?(?::(?P<role>participant|observer))?(?:;(?P<client>.+))?",
    re.IGNORECASE,
)
_WILDCARDS = ("0.0.0.0", "::", "0:0:0:0:0:0:0:0")


class Server(TypedDict):
    id: int
    host: str
    quorum_port: int
    election_port: int


class Member(NamedTuple):
    """A ``server.N`` line."""

    server: Server
    votes: bool
    client: Endpoint | None


def is_wildcard(host: str) -> bool:
    return host in _WILDCARDS


def members(settings: Mapping[str, str]) -> dict[int, Member]:
    lines = ((key, value) for key, value in settings.items() if key.startswith("server."))
    return {member.server["id"]: member for member in (_member(*line) for line in lines)}


def without_wildcards(views: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The first server's settings. Where it calls itself 0.0.0.0, another's line for it stands in."""
    merged = dict(views[0])
    for view in views[1:]:
        for number, member in members(merged).items():
            if is_wildcard(member.server["host"]):
                merged[f"server.{number}"] = view.get(f"server.{number}", merged[f"server.{number}"])
    return merged


def server_line(server: Server, role: str) -> tuple[str, str]:
    address = Endpoint(server["host"], server["quorum_port"])
    return f"server.{server['id']}", f"{address}:{server['election_port']}:{role}"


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
    match = _SERVER.fullmatch(value.replace(" ", ""))
    number = key.partition(".")[2]
    if not match or not number.isdigit():
        raise MigrationError(f"{key}={value} is not a server line. Write server.ID=HOST:PORT:PORT.")
    server = Server(
        id=int(number),
        host=match["bracketed"] or match["plain"],
        quorum_port=int(match["quorum"]),
        election_port=int(match["election"]),
    )
    client = match["client"] and Endpoint.parse(
        f"0.0.0.0:{match['client']}" if match["client"].isdigit() else match["client"]
    )
    return Member(server, (match["role"] or "").lower() != "observer", client or None)
