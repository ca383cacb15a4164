"""Learning the source's members, ids and config version from the source itself."""

from __future__ import annotations

from contextlib import suppress
from typing import Sequence

from .._host import four_letters, network
from .._model import ensemble
from .._model.endpoints import Endpoint
from .._model.ensemble import Member
from .._model.errors import MigrationError
from .._model.facts import Serving, SourceFacts
from .._model.properties import Properties
from . import seal
from .session import connect


def discover(endpoints: Sequence[Endpoint], chroot: str) -> SourceFacts:
    serving = four_letters.srvr_all(endpoints)
    asked = _best_informed(serving)
    members, version, zxid, sealed = _ask(asked, chroot)
    clients = [_client_endpoint(member, asked.port) for member in members]
    known = {_identity(endpoint) for endpoint in endpoints}
    serving.update(four_letters.srvr_all([client for client in clients if _identity(client) not in known]))
    if _mode(serving[asked]) == "leader":
        members, version, zxid, sealed = _ask(_best_informed(serving), chroot)
    servers = [member.server for member in members]
    ports = {port for server in servers for port in (server["quorum_port"], server["election_port"])}
    leader_first = sorted(serving, key=lambda endpoint: _mode(serving[endpoint]) != "leader")
    return SourceFacts(
        voters=[member.server for member in members if member.votes],
        ids=[server["id"] for server in servers],
        version=version,
        hosts=sorted({server["host"] for server in servers} | {e.host for e in serving if serving[e]}),
        ports=sorted(ports | {endpoint.port for endpoint in serving}),
        serving={str(endpoint): serving[endpoint] for endpoint in leader_first},
        zxid=zxid,
        sealed=sealed,
    )


def _best_informed(serving: dict[Endpoint, Serving | None]) -> Endpoint:
    """A follower rewrites /zookeeper/config whenever it joins; a leader may show an old one."""
    modes = {endpoint: _mode(answer) for endpoint, answer in serving.items()}
    if "standalone" in modes.values():
        raise MigrationError("It is a standalone server, which takes no observers. Its owner must make it a quorum.")
    for wanted in ("follower", "observer", "leader"):
        if found := [endpoint for endpoint, mode in modes.items() if mode == wanted]:
            return found[0]
    raise MigrationError(f"None of {', '.join(map(str, serving))} serves. Run again once it has a quorum.")


def _ask(endpoint: Endpoint, chroot: str) -> tuple[list[Member], str, int, bool]:
    with connect([endpoint]) as session:
        session.sync()
        content, _ = session.get("/zookeeper/config") or (b"", None)
        sealed = seal.is_in_acl(session, chroot)
        zxid = session.last_zxid
    settings = Properties.parse(content).values
    members = [member for _, member in sorted(ensemble.members(settings).items())]
    if not members:
        raise MigrationError(
            f"{endpoint} does not list its members in /zookeeper/config. The source must be 3.5 or newer."
        )
    for member in members:
        if ensemble.is_wildcard(member.server["host"]):
            member.server["host"] = endpoint.host
    return members, settings.get("version", "0"), zxid, sealed


def _client_endpoint(member: Member, usual_port: int) -> Endpoint:
    host, port = member.client or (member.server["host"], usual_port)
    return Endpoint(member.server["host"] if ensemble.is_wildcard(host) else host, port)


def _identity(endpoint: Endpoint) -> Endpoint:
    with suppress(MigrationError):
        return Endpoint(network.resolve(endpoint.host)[0], endpoint.port)
    return endpoint


def _mode(answer: Serving | None) -> str | None:
    return answer["mode"] if answer else None
