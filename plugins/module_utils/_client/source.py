"""Learning the source's members, ids and config version from the source itself."""

from __future__ import annotations

from contextlib import suppress
from typing import Mapping, Sequence

from .._host import access, four_letters, network
from .._model import ensemble, versions
from .._model.endpoints import Endpoint
from .._model.ensemble import Member
from .._model.errors import MigrationError
from .._model.facts import Serving, SourceFacts
from .._model.properties import Properties
from . import old_source, seal
from .session import connect

Answers = Mapping[Endpoint, "Serving | None"]


def discover(endpoints: Sequence[Endpoint], chroot: str, stated: Mapping[str, str]) -> SourceFacts:
    """`stated` has server lines for a source that does not list its members."""
    serving = four_letters.srvr_all(endpoints)
    asked = _best_informed_first(serving)[0]
    settings, zxid, sealed = _ask(asked, chroot)
    is_listed = bool(ensemble.members(settings))
    members = ensemble.members(settings if is_listed else stated or old_source.server_lines(serving))
    known = {_identity(endpoint) for endpoint in endpoints}
    clients = (_client_endpoint(m, asked.port) for m in members.values() if not ensemble.is_wildcard(m.server["host"]))
    serving.update(four_letters.srvr_all([client for client in clients if _identity(client) not in known]))
    if not is_listed:
        old_source.check(members, serving)
    elif _mode(serving[asked]) == "leader" or _has_wildcard(members):
        answers = [_ask(endpoint, chroot)[0] for endpoint in _best_informed_first(serving)[:2]]
        settings = ensemble.without_wildcards(answers)
        members = ensemble.members(settings)
    if _has_wildcard(members):
        raise MigrationError("One of its servers goes by 0.0.0.0, and no other gives its name. Start the others.")
    servers = [member.server for _, member in sorted(members.items())]
    ports = {port for server in servers for port in (server["quorum_port"], server["election_port"])}
    leader_first = sorted(serving, key=lambda endpoint: _mode(serving[endpoint]) != "leader")
    return SourceFacts(
        voters=[server for server in servers if members[server["id"]].votes],
        ids=[server["id"] for server in servers],
        version=settings.get("version", "0"),
        hosts=sorted({server["host"] for server in servers} | {e.host for e in serving if serving[e]}),
        ports=sorted(ports | {endpoint.port for endpoint in serving}),
        serving={str(endpoint): serving[endpoint] for endpoint in leader_first},
        zxid=zxid,
        sealed=sealed,
    )


def _best_informed_first(serving: Answers) -> list[Endpoint]:
    """A follower rewrites /zookeeper/config whenever it joins; a leader may show an old one."""
    for answer in filter(None, serving.values()):
        if answer["mode"] == "standalone":
            raise MigrationError(
                "It is a standalone server, which takes no observers. Its owner must make it a quorum."
            )
        if versions.parse(answer["version"]) < versions.OLDEST_SOURCE:
            raise MigrationError(
                f"It runs ZooKeeper {answer['version']}, which no newer server can join. Its owner must upgrade it "
                "to 3.4.6 or later."
            )
    found = [e for wanted in ("follower", "observer", "leader") for e in serving if _mode(serving[e]) == wanted]
    if not found:
        how = "over TLS" if access.current().uses_tls else "without TLS"
        raise MigrationError(f"None of {', '.join(map(str, serving))} serves {how}. Run again once it has a quorum.")
    return found


def _ask(endpoint: Endpoint, chroot: str) -> tuple[dict[str, str], int, bool]:
    with connect([endpoint]) as session:
        session.sync()
        content, _ = session.get("/zookeeper/config") or (b"", None)
        sealed = seal.is_in_acl(session, chroot)
        return Properties.parse(content).values, session.last_zxid, sealed


def _has_wildcard(members: Mapping[int, Member]) -> bool:
    return any(ensemble.is_wildcard(member.server["host"]) for member in members.values())


def _client_endpoint(member: Member, usual_port: int) -> Endpoint:
    # A server line gives only the port without TLS.
    stated = None if access.current().uses_tls else member.client
    host, port = stated or (member.server["host"], usual_port)
    return Endpoint(member.server["host"] if ensemble.is_wildcard(host) else host, port)


def _identity(endpoint: Endpoint) -> Endpoint:
    with suppress(MigrationError):
        return Endpoint(network.resolve(endpoint.host)[0], endpoint.port)
    return endpoint


def _mode(answer: Serving | None) -> str | None:
    return answer["mode"] if answer else None
