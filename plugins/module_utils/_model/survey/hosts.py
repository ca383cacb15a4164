"""What the hosts' own reports add up to, before ZooKeeper has been asked."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Mapping, Sequence

from .. import settlement
from ..endpoints import ConnectString, Endpoint
from ..ensemble import members, server_lines, without_wildcards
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
            if isinstance(value, str):
                return value.replace(",", " ").split()
            return list(value) if isinstance(value, list) else [value]

        return cls(
            excused_brokers=[str(broker) for broker in listed("excused_brokers")],
            excused_topics=[str(topic) for topic in listed("excused_topics")],
            stopped_writers=[each for given in listed("stopped_writers") for each in _ids_spelt(given)],
            agents_acknowledged=given.get("agents_acknowledged", cls.agents_acknowledged),
            max_session_timeout_ms=int(given.get("max_session_timeout_ms", cls.max_session_timeout_ms)),
            seal=given.get("seal", cls.seal),
            source_servers=[str(line) for line in listed("source_servers")],
            has_edit_tasks=given.get("has_edit_tasks", cls.has_edit_tasks),
            uses_tls=given.get("uses_tls", cls.uses_tls),
        )


def _ids_spelt(given: object) -> list[str]:
    """The ids that this may stand for. YAML reads hex digits that are all decimal as a decimal or an octal number."""
    text = str(given).strip("[]'\"").lower()
    if not re.fullmatch(r"(0x)?[0-9a-f]+|-\d+", text):
        raise MigrationError(
            f"zk_migration_stopped_writers has {text!r}. Give ids as status shows them, like 0x1000a2f."
        )
    readings = [int(text, 16), int(text), int(f"{int(text):o}", 16)] if text.lstrip("-").isdigit() else [int(text, 16)]
    return list(map(to_hex, readings))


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
        observing = next((dest["joined"]["observing"] for dest in self.dests.values() if dest["joined"]), None)
        if not observing:
            return {}
        return {**server_lines(observing["source_servers"], "participant"), **observing.get("source_groups", {})}

    @property
    def source_endpoints(self) -> list[str]:
        """Its members, as phase 1 journalled them. The first release kept only the voters' hosts."""
        joined = next(
            (d["joined"] for d in self.dests.values() if d["joined"] and d["joined"]["route"] == self.route), None
        )
        if not self.route or not joined:
            return []
        ports = {endpoint.port for endpoint in ConnectString.parse(self.route["source_connect"]).endpoints}
        voters = [Endpoint(each["host"], port) for each in joined["observing"]["source_servers"] for port in ports]
        return self.route.get("source_endpoints") or list(map(str, voters))

    @property
    def way_to_source(self) -> ConnectString | None:
        """From the first broker's host, which does the asking. Another broker's localhost would mean nothing there."""
        usual = self.source_connect
        own = ConnectString.parse(next(iter(self.brokers.values()))["connect"]) if self.brokers else None
        if not usual or not own or own.chroot != usual.chroot or not all(each.is_local for each in usual.endpoints):
            return usual
        return ConnectString(tuple(dict.fromkeys([*usual.endpoints, *own.endpoints])), usual.chroot)

    @cached_property
    def unread_zxids(self) -> list[list[int]]:
        """The stretches whose logs were purged on every dest before a run had read them."""
        unread, reached = [], None
        for first, last in sorted(stretch for dest in self.dests.values() for stretch in dest["logs"]["read"]):
            if reached is not None and first > reached + 1:
                unread.append([reached, first])
            reached = max(last, reached or 0)
        return unread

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
        return self.has_a_dest(self.brokers[broker]["connect"])

    def names_just_the_dests(self, broker: str) -> bool:
        return self.is_just_the_dests(self.brokers[broker]["connect"])

    def has_a_dest(self, connect: str) -> bool:
        return not set(ConnectString.parse(connect).endpoints).isdisjoint(self.dest_endpoints)

    def is_just_the_dests(self, connect: str) -> bool:
        return set(ConnectString.parse(connect).endpoints) == set(self.dest_endpoints)
