"""What the hosts' own reports add up to, before ZooKeeper has been asked."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Mapping, Sequence

from .. import settlement
from ..endpoints import ConnectString, Endpoint
from ..ensemble import members, server_line, without_wildcards
from ..errors import MigrationError
from ..facts import AttemptFacts, BrokerFacts, DestFacts, Route, SourceHostFacts
from ..properties import Properties
from ..zxid import to_hex


@dataclass(frozen=True)
class Choices:
    """The user's variables that bear on the whole cluster."""

    excused_brokers: Sequence[str] = ()
    excused_topics: Sequence[str] = ()
    stopped_writers: Sequence[str] = ()
    agents_acknowledged: bool = False
    max_session_timeout_ms: int = 60000
    seal: bool = True
    source_servers: Sequence[str] = ()
    has_edit_tasks: bool = False
    uses_tls: bool = False

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Choices:
        """Lists may come as `-e name=a,b` gives them, and YAML reads a broker's id or a session's as a number."""

        def listed(name: str) -> list[Any]:
            value = given.get(name) or []
            return list(value) if isinstance(value, list) else str(value).replace(",", " ").split()

        return cls(
            excused_brokers=[str(broker) for broker in listed("excused_brokers")],
            excused_topics=[str(topic) for topic in listed("excused_topics")],
            stopped_writers=[to_hex(s) if isinstance(s, int) else s.lower() for s in listed("stopped_writers")],
            agents_acknowledged=given.get("agents_acknowledged", cls.agents_acknowledged),
            max_session_timeout_ms=int(given.get("max_session_timeout_ms", cls.max_session_timeout_ms)),
            seal=given.get("seal", cls.seal),
            source_servers=[str(line) for line in listed("source_servers")],
            has_edit_tasks=given.get("has_edit_tasks", cls.has_edit_tasks),
            uses_tls=given.get("uses_tls", cls.uses_tls),
        )


@dataclass(frozen=True)
class Hosts:
    dests: Mapping[str, DestFacts]
    brokers: Mapping[str, BrokerFacts]
    # Why each of the others could not be surveyed.
    unread_dests: Mapping[str, str]
    unread_brokers: Mapping[str, str]
    choices: Choices
    # The ports that each host could not reach, where that was tried.
    closed_ports: Mapping[str, str] = field(default_factory=dict)
    # Those that could be read, where that was tried.
    sources: Mapping[str, SourceHostFacts] = field(default_factory=dict)

    @cached_property
    def route(self) -> Route | None:
        """As phase 1 last journalled it."""
        routes = [dest["joined"]["route"] for dest in self.dests.values() if dest["joined"]]
        known = [route for route in routes if route]
        return max(known, key=known.count, default=None)

    @property
    def dest_ids(self) -> list[int]:
        return list(self.route["dest_ids"].values()) if self.route else []

    @cached_property
    def dest_endpoints(self) -> tuple[Endpoint, ...]:
        if self.unread_dests and self.route:
            return ConnectString.parse(self.route["dest_connect"]).endpoints
        return tuple(self.endpoint_of(name) for name in sorted(self.dests))

    @cached_property
    def source_connect(self) -> ConnectString | None:
        if self.route:
            return ConnectString.parse(self.route["source_connect"])
        elsewhere = Counter(b["connect"] for name, b in self.brokers.items() if not self.names_a_dest(name))
        return ConnectString.parse(elsewhere.most_common(1)[0][0]) if elsewhere else None

    @property
    def source_lines(self) -> dict[str, str]:
        """The source's server lines: from the user, from its own config, or as phase 1 journalled them."""
        if given := self.choices.source_servers:
            lines = Properties.parse("\n".join(given).encode()).values
            if len(members(lines)) != len(given):
                raise MigrationError("Write each of zk_migration_source_servers like server.1=zk1:2888:3888.")
            return lines
        if self.sources:
            return without_wildcards([host["server_lines"] for host in self.sources.values()])
        joined = next((dest["joined"] for dest in self.dests.values() if dest["joined"]), None)
        return (
            dict(server_line(each, "participant") for each in joined["observing"]["source_servers"]) if joined else {}
        )

    @property
    def chroot(self) -> str:
        return self.source_connect.chroot if self.source_connect else ""

    @property
    def dest_connect(self) -> ConnectString:
        return ConnectString(self.dest_endpoints, self.chroot)

    @cached_property
    def attempts(self) -> dict[str, AttemptFacts]:
        return {name: dest["attempt"] for name, dest in self.dests.items() if dest["attempt"]}

    @cached_property
    def latest_attempt(self) -> AttemptFacts | None:
        return settlement.newest(list(self.attempts.values()))

    @cached_property
    def outcome(self) -> str | None:
        return settlement.proven_outcome(list(self.attempts.values()))

    @property
    def is_promoted(self) -> bool:
        return self.outcome == settlement.PROMOTED

    @property
    def is_unsettled(self) -> bool:
        return not self.is_promoted and any(not (a["finished"] or a["carried_out"]) for a in self.attempts.values())

    @property
    def has_begun(self) -> bool:
        return any(dest["adopted"] for dest in self.dests.values())

    @property
    def excused_ids(self) -> list[int]:
        named = [b["id"] for name, b in self.brokers.items() if name in self.choices.excused_brokers]
        numbered = [int(excuse) for excuse in self.choices.excused_brokers if excuse.isdigit()]
        return sorted({broker_id for broker_id in (*named, *numbered) if broker_id is not None})

    def is_excused(self, broker: str) -> bool:
        facts = self.brokers.get(broker)
        return broker in self.choices.excused_brokers or bool(facts and facts["id"] in self.excused_ids)

    def endpoint_of(self, dest: str) -> Endpoint:
        return Endpoint(self.dests[dest]["address"], self.dests[dest]["client_port"])

    def mode_of(self, dest: str) -> str | None:
        serving = self.dests[dest]["serving"]
        return serving["mode"] if serving else None

    def names_a_dest(self, broker: str) -> bool:
        return not self._endpoints_of(broker).isdisjoint(self.dest_endpoints)

    def names_just_the_dests(self, broker: str) -> bool:
        return self._endpoints_of(broker) == set(self.dest_endpoints)

    def _endpoints_of(self, broker: str) -> set[Endpoint]:
        return set(ConnectString.parse(self.brokers[broker]["connect"]).endpoints)
