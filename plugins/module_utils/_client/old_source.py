"""The members of a 3.4 source, which has no /zookeeper/config."""

from __future__ import annotations

from typing import Mapping

from .._host import four_letters, network
from .._model.endpoints import Endpoint
from .._model.ensemble import Member, Server, server_line
from .._model.errors import MigrationError
from .._model.facts import Serving
from .._model.zxid import opened_by
from .session import connect

_FIX = (
    "Put its hosts in the zk_source group, so that we can read its zoo.cfg, or copy its server.N lines into "
    "zk_migration_source_servers."
)


def server_lines(serving: Mapping[Endpoint, Serving | None]) -> dict[str, str]:
    """Ask each server that the brokers name. An observer that misses a voter is stranded once that one leads."""
    lines: dict[str, str] = {}
    voters, followers = set(), None
    for endpoint, answer in serving.items():
        settings = four_letters.conf(endpoint)
        if not answer or "electionPort" not in settings:
            raise MigrationError(
                f"ZooKeeper 3.4 does not list its members, and {endpoint} does not answer conf. {_FIX}"
            )
        number, quorum, election = (int(settings[key]) for key in ("serverId", "quorumPort", "electionPort"))
        server = Server(id=number, host=endpoint.host, quorum_port=quorum, election_port=election)
        lines.update([server_line(server, "observer" if answer["mode"] == "observer" else "participant")])
        if answer["mode"] != "observer":
            voters.add(number)
        if answer["mode"] == "leader":
            followers = four_letters.mntr(endpoint).get("synced_followers")
    if followers != str(len(voters) - 1):
        raise MigrationError(
            f"ZooKeeper 3.4 does not list its members, and may have more than the brokers name. {_FIX}"
        )
    return lines


def check(members: Mapping[int, Member], serving: Mapping[Endpoint, Serving | None]) -> None:
    """With a wrong id a dest never joins, and gives no error. A session's id begins with its server's."""
    for endpoint, answer in serving.items():
        if not answer:
            continue
        with connect([endpoint]) as session:
            own = opened_by(session.id)
        addresses = set(network.resolve(endpoint.host))
        hosts = [member.server["host"] for number, member in members.items() if number & 0xFF == own]
        named_so = [
            n for n, member in members.items() if addresses.intersection(network.resolve(member.server["host"]))
        ]
        if (not hosts and answer["mode"] != "observer") or (named_so and own not in [n & 0xFF for n in named_so]):
            raise MigrationError(f"{endpoint} has the id {own}, which its server lines do not give it. {_FIX}")
