"""Learning the source's members, ids and config version from the source itself.

What the brokers call it may be localhost, an alias or a load balancer, and may come to lead to the dest. So those names
only show the way to the members, and each server is known by the id and the cluster that it gives.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from .._core import versions
from .._core.endpoints import DEFAULT_CLIENT_PORT, ConnectString, Endpoint, is_wildcard
from .._core.errors import MigrationError
from .._core.facts import Facts
from .._core.properties import Properties
from .._core.zxid import opened_by
from .._cutover import seal
from .._host import network
from .._zookeeper import access, ensemble, four_letters
from .._zookeeper.session import Unavailable, connect
from . import old_source

# A follower rewrites /zookeeper/config whenever it joins; a leader may show an old one.
_BEST_INFORMED_FIRST = ("follower", "observer", "leader")


class Reply(NamedTuple):
    serving: ensemble.Serving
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
                if (serving := answer.result()) and serving["mode"] != "read-only":
                    self.replies[endpoint] = self._reply(endpoint, serving)
            except _TooOld:
                raise
            except MigrationError as error:
                self.errors.append(error)

    def find_a_way_in(self, remembered: Sequence[Endpoint], named: Sequence[Endpoint]) -> Reply:
        self.ask(remembered)
        if len(self.replies) < max(1, len(remembered)):
            self.ask(named)
        if not self.replies:
            how = "over TLS" if access.current().uses_tls else "without TLS"
            silence = f"None of {', '.join(map(str, self.asked))} serves {how}. Run again once it has a quorum."
            raise self.errors[0] if self.errors else Unavailable(silence)
        return self.best_informed_first()[0]

    def best_informed_first(self) -> list[Reply]:
        return [each for mode in _BEST_INFORMED_FIRST for each in self.replies.values() if each.serving["mode"] == mode]

    def _reply(self, endpoint: Endpoint, serving: ensemble.Serving) -> Reply:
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


class SourceFacts(Facts):
    def __init__(
        self, named: ConnectString, remembered: Sequence[Endpoint], stated: Mapping[str, str], dest_ids: Collection[int]
    ) -> None:
        """`named` is the brokers' way to it, and `stated` has server lines for one that does not list its members."""
        servers = _Servers(named.chroot, dest_ids)
        first = servers.find_a_way_in(remembered, named.endpoints)
        ways_in = list(servers.replies)
        settings = _server_lines(servers, first, stated)
        members = ensemble.members(settings)
        own = _find_members(members, servers, first.cluster)
        replies = {endpoint: reply for endpoint, reply in servers.replies.items() if reply.cluster == first.cluster}
        if not ensemble.members(first.settings):
            old_source.check(members, {each: (reply.id, reply.serving["mode"]) for each, reply in replies.items()})
        addresses = [address for _, member in sorted(members.items()) for address in member.addresses]
        ports = {port for address in addresses for port in (address["quorum_port"], address["election_port"])}
        self.voters = [address for address in addresses if members[address["id"]].votes]  # an entry for each address
        self.groups = ensemble.groups(settings)
        self.ids = sorted(members)  # its observers' too
        self.version = settings.get("version", "0")
        self.hosts = sorted({address["host"] for address in addresses})
        self.ports = sorted(ports | {endpoint.port for endpoint in own.values()})
        self.endpoints = list(own.values())  # each member's client port, at its own name
        self.serving = _serving(own, ways_in, replies)
        self.addresses = network.addresses_of({*self.endpoints, *self.serving})
        self.zxid, self.sealed = first.zxid, first.sealed


def _server_lines(servers: _Servers, first: Reply, stated: Mapping[str, str]) -> Mapping[str, str]:
    settings: Mapping[str, str]
    if listed := ensemble.members(first.settings):
        _find_members(listed, servers, first.cluster)
        views = [reply.settings for reply in servers.best_informed_first() if reply.cluster == first.cluster]
        settings = ensemble.without_wildcards(views)
    else:
        settings = stated or old_source.server_lines(servers.replies.keys(), servers.asked)
    if any(is_wildcard(member.server["host"]) for member in ensemble.members(settings).values()):
        raise MigrationError("One of its servers goes by 0.0.0.0, and no other gives its name. Start the others.")
    return settings


def _serving(
    own: Mapping[int, Endpoint], ways_in: list[Endpoint], replies: Mapping[Endpoint, Reply]
) -> dict[Endpoint, ensemble.Serving | None]:
    """By the endpoint at which each member was asked, the leader first."""
    serving: dict[Endpoint, ensemble.Serving | None] = {}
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
    return dict(sorted(serving.items(), key=lambda item: not item[1] or item[1]["mode"] != "leader"))


def _find_members(
    members: Mapping[int, ensemble.Member], servers: _Servers, cluster: bytes | None
) -> dict[int, Endpoint]:
    """Each member's client port at its own name. A line need not give it, and a load balancer may have another."""
    named = {n: member for n, member in sorted(members.items()) if not is_wildcard(member.server["host"])}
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


def _refuse_unless_joinable(serving: ensemble.Serving) -> None:
    if serving["mode"] not in _BEST_INFORMED_FIRST:
        raise MigrationError(
            f"It is a {serving['mode']} server, which takes no observers. Its owner must make it a quorum."
        )
    if versions.parse(serving["version"]) < versions.OLDEST_SOURCE:
        raise _TooOld(
            f"It runs ZooKeeper {serving['version']}, which no newer server can join. Its owner must upgrade it "
            "to 3.4.13 or later."
        )
