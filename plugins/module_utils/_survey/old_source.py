"""The members of a 3.4 source, which has no /zookeeper/config."""

from __future__ import annotations

from typing import Collection, Iterable, Mapping

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._host import network
from .._zookeeper import ensemble, four_letters

_FIX = (
    "Put its hosts in the zk_source group, so that we can read its zoo.cfg, or copy its server.N lines into "
    "zk_migration_source_servers."
)
_IDENTITY = ("serverId", "quorumPort", "electionPort")


def server_lines(serving: Collection[Endpoint], named: Iterable[Endpoint]) -> dict[str, str]:
    """Ask each server that the brokers name. An observer that misses a voter is stranded once that one leads."""
    lines: dict[str, str] = {}
    voters, followers = set(), None
    for endpoint in (endpoint for endpoint in named if not endpoint.is_local):
        for asked in _servers_behind(endpoint):
            settings, answer = four_letters.conf(asked), endpoint in serving and four_letters.srvr(asked)
            if not answer or not settings.keys() >= set(_IDENTITY):
                raise MigrationError(
                    f"ZooKeeper 3.4 does not list its members, and {endpoint} does not answer conf. {_FIX}"
                )
            if settings.get("electionAlg", "3") != "3":
                raise MigrationError("It has an electionAlg other than 3, which no newer server can join.")
            number, quorum, election = (int(settings[key]) for key in _IDENTITY)
            server = ensemble.Server(id=number, host=asked.host, quorum_port=quorum, election_port=election)
            lines.update(ensemble.server_lines([server], "observer" if answer["mode"] == "observer" else "participant"))
            if answer["mode"] != "observer":
                voters.add(number)
            if answer["mode"] == "leader":
                followers = four_letters.mntr(asked).get("synced_followers")
    if followers != str(len(voters) - 1):
        raise MigrationError(
            f"ZooKeeper 3.4 does not list its members, and may have more than the brokers name. {_FIX}"
        )
    return lines


def check(members: Mapping[int, ensemble.Member], ids_and_modes: Mapping[Endpoint, tuple[int, str]]) -> None:
    """With a wrong id a dest never joins, and gives no error."""
    for endpoint, (own, mode) in ids_and_modes.items():
        addresses = set(network.resolve(endpoint.host))
        named_so = [n for n, member in members.items() if addresses & set(network.resolve(member.server["host"]))]
        if (named_so or mode != "observer") and own not in [number & 0xFF for number in named_so or members]:
            raise MigrationError(f"{endpoint} has the id {own}, which its server lines do not give it. {_FIX}")


def _servers_behind(endpoint: Endpoint) -> list[Endpoint]:
    """A name that is not the host's own may be an alias, and later lead elsewhere. Its addresses stand in for it."""
    addresses = network.resolve(endpoint.host)
    if network.is_loopback(addresses[0]) or network.name_of(addresses[0]) == endpoint.host.lower():
        return [endpoint]
    preferred = network.ip_version(addresses[0])
    return [Endpoint(each, endpoint.port) for each in addresses if network.ip_version(each) == preferred]
