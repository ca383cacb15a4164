"""Learning the source's members, ids and config version from the source itself.

What the brokers call it may be localhost, an alias or a load balancer, and may come to lead to the dest. So those names
only show the way to the members, and each server is known by the id and the cluster that it gives.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from .._host import access, four_letters, network
from .._model import ensemble, versions
from .._model.endpoints import DEFAULT_CLIENT_PORT, ConnectString, Endpoint
from .._model.ensemble import Member
from .._model.errors import MigrationError
from .._model.facts import Serving, SourceFacts
from .._model.properties import Properties
from .._model.zxid import opened_by
from . import old_source, seal
from .session import Unavailable, connect

# A follower rewrites /zookeeper/config whenever it joins; a leader may show an old one.
_BEST_INFORMED_FIRST = ("follower", "observer", "leader")


class Reply(NamedTuple):
    serving: Serving
    id: int  # the low byte of its own, with which its sessions' ids begin
    cluster: bytes | None
    settings: dict[str, str]
    zxid: int
    sealed: bool


class _TooOld(MigrationError):
    """One such server is enough: it may come to lead."""


class _Servers:
    """Asks each endpoint once, and keeps the replies of those that are not dests."""

    def __init__(self, chroot: str, dest_ids: Collection[int]) -> None:
        self._chroot = chroot
        self._dest_ids = dest_ids
        self.asked: list[Endpoint] = []
        self.replies: dict[Endpoint, Reply] = {}
        self.errors: list[MigrationError] = []

    def ask(self, endpoints: Iterable[Endpoint]) -> None:
        new = [endpoint for endpoint in dict.fromkeys(endpoints) if endpoint not in self.asked]
        self.asked += new
        with ThreadPoolExecutor() as pool:
            answers = [pool.submit(four_letters.srvr, endpoint) for endpoint in new]
        # One session at a time: on Python 3.8, threads that import kazoo from its zip file together can fail.
        for endpoint, answer in zip(new, answers):
            try:
                if reply := self._reply(endpoint, answer.result()):
                    self.replies[endpoint] = reply
            except _TooOld:
                raise
            except MigrationError as error:
                self.errors.append(error)

    def best_informed_first(self) -> list[Reply]:
        return [each for mode in _BEST_INFORMED_FIRST for each in self.replies.values() if each.serving["mode"] == mode]

    def _reply(self, endpoint: Endpoint, serving: Serving | None) -> Reply | None:
        if not serving or serving["mode"] == "read-only":
            return None
        _refuse_unless_joinable(serving)
        with connect([endpoint]) as session:
            session.sync()
            if opened_by(session.id) in self._dest_ids:
                raise MigrationError(
                    f"{endpoint} now leads to the dest, and no server of the source answers at its own name. Start "
                    "them, or open their client ports to the brokers and the dests."
                )
            config, cluster = session.get_all(["/zookeeper/config", f"{self._chroot}/cluster/id"])
            settings = Properties.parse(config[0] if config else b"").values
            sealed = seal.is_in_acl(session, self._chroot)
            return Reply(serving, opened_by(session.id), cluster and cluster[0], settings, session.last_zxid, sealed)


def discover(
    named: ConnectString, remembered: Sequence[Endpoint], stated: Mapping[str, str], dest_ids: Collection[int]
) -> SourceFacts:
    """`named` is the brokers' way to it, and `stated` has server lines for a source that does not list its members."""
    servers = _Servers(named.chroot, dest_ids)
    servers.ask(remembered)
    if len(servers.replies) < max(1, len(remembered)):
        servers.ask(named.endpoints)
    if not servers.replies:
        how = "over TLS" if access.current().uses_tls else "without TLS"
        silence = f"None of {', '.join(map(str, servers.asked))} serves {how}. Run again once it has a quorum."
        raise servers.errors[0] if servers.errors else Unavailable(silence)
    first, ways_in = servers.best_informed_first()[0], list(servers.replies)
    is_listed = bool(ensemble.members(first.settings))
    answers = {endpoint: reply.serving for endpoint, reply in servers.replies.items()}
    settings = first.settings if is_listed else stated or old_source.server_lines(answers, servers.asked)
    own = _find_members(ensemble.members(settings), servers, first.cluster)
    if is_listed:
        views = [reply.settings for reply in servers.best_informed_first() if reply.cluster == first.cluster]
        settings = ensemble.without_wildcards(views)
        own = _find_members(ensemble.members(settings), servers, first.cluster)
    members = ensemble.members(settings)
    if any(ensemble.is_wildcard(member.server["host"]) for member in members.values()):
        raise MigrationError("One of its servers goes by 0.0.0.0, and no other gives its name. Start the others.")
    replies = {endpoint: reply for endpoint, reply in servers.replies.items() if reply.cluster == first.cluster}
    if not is_listed:
        old_source.check(members, {endpoint: (reply.id, reply.serving["mode"]) for endpoint, reply in replies.items()})

    serving: dict[Endpoint, Serving | None] = {}
    for number, endpoint in own.items():
        # The brokers may reach a member on another network than its peers do.
        ways = [endpoint, *(way for way in ways_in if not way.is_local)]
        answered = next((way for way in ways if way in replies and replies[way].id == number & 0xFF), None)
        serving[answered or endpoint] = replies[answered].serving if answered else None
    if not any(serving.values()):
        raise MigrationError(
            f"It answers at {ways_in[0]}, but not at its members' own names: {', '.join(map(str, serving))}. Open its "
            "client port there to the brokers and the dests."
        )
    addresses = [address for _, member in sorted(members.items()) for address in member.addresses]
    ports = {port for address in addresses for port in (address["quorum_port"], address["election_port"])}
    leader_first = sorted(serving.items(), key=lambda item: not item[1] or item[1]["mode"] != "leader")
    return SourceFacts(
        voters=[address for address in addresses if members[address["id"]].votes],
        groups=ensemble.groups(settings),
        ids=sorted(members),
        version=settings.get("version", "0"),
        hosts=sorted({address["host"] for address in addresses}),
        ports=sorted(ports | {endpoint.port for endpoint in own.values()}),
        endpoints=[str(endpoint) for endpoint in own.values()],
        addresses=network.addresses_of({*own.values(), *serving}),
        serving={str(endpoint): answer for endpoint, answer in leader_first},
        zxid=first.zxid,
        sealed=first.sealed,
    )


def _find_members(members: Mapping[int, Member], servers: _Servers, cluster: bytes | None) -> dict[int, Endpoint]:
    """Each member's client port at its own name. A line need not give it, and a load balancer may have another."""
    named = {n: member for n, member in sorted(members.items()) if not ensemble.is_wildcard(member.server["host"])}
    uses_tls, ways_in = access.current().uses_tls, list(servers.replies)
    found: dict[int, Endpoint] = {}

    def try_ports(ports: Iterable[int]) -> None:
        for port in dict.fromkeys(ports):
            tried = {n: each.client_endpoint(port, uses_tls=uses_tls) for n, each in named.items() if n not in found}
            servers.ask(tried.values())
            for number, endpoint in tried.items():
                reply = servers.replies.get(endpoint)
                if reply and (reply.id, reply.cluster) == (number & 0xFF, cluster):
                    found[number] = endpoint

    try_ports(endpoint.port for endpoint in ways_in)
    if not found:
        told = four_letters.conf(ways_in[0]).get("secureClientPort" if uses_tls else "clientPort", "")
        try_ports([int(told) if told.isdigit() else DEFAULT_CLIENT_PORT])
    usual = next(iter(found.values()), ways_in[0]).port
    return {n: found.get(n) or member.client_endpoint(usual, uses_tls=uses_tls) for n, member in named.items()}


def _refuse_unless_joinable(serving: Serving) -> None:
    if serving["mode"] not in _BEST_INFORMED_FIRST:
        raise MigrationError(
            f"It is a {serving['mode']} server, which takes no observers. Its owner must make it a quorum."
        )
    if versions.parse(serving["version"]) < versions.OLDEST_SOURCE:
        raise _TooOld(
            f"It runs ZooKeeper {serving['version']}, which no newer server can join. Its owner must upgrade it "
            "to 3.4.13 or later."
        )
