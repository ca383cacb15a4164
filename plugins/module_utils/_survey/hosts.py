"""What the hosts' own reports add up to, before ZooKeeper has been asked."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Mapping

from .._core.endpoints import ConnectString, parse_all
from .._core.errors import MigrationError
from .._core.properties import Properties
from .._core.zxid import unsigned
from .._cutover import settlement
from .._run.settings import Settings, words
from .._zookeeper.ensemble import members, server_lines, without_wildcards

if TYPE_CHECKING:
    from .ask_broker import BrokerFacts
    from .ask_dest import DestFacts
    from .fitness import SourceHostFacts


def _ids_spelt(given: str) -> list[int]:
    """The ids that this may stand for. YAML reads hex digits that are all decimal as a decimal or an octal number."""
    text = given.strip("[]'\"").lower()
    if not re.fullmatch(r"(0x)?[0-9a-f]+|-\d+", text):
        raise MigrationError(
            f"zk_migration_stopped_writers has {text!r}. Give ids as status shows them, like 0x1000a2f."
        )
    readings = [int(text, 16), int(text), int(f"{int(text):o}", 16)] if text.lstrip("-").isdigit() else [int(text, 16)]
    return list(map(unsigned, readings))


@dataclass
class Hosts:
    dests: Mapping[str, DestFacts]
    brokers: Mapping[str, BrokerFacts]
    # Why each of the others could not be surveyed.
    unread_dests: Mapping[str, str]
    unread_brokers: Mapping[str, str]
    settings: Settings
    # The ports that each host could not reach, where that was tried.
    closed_ports: Mapping[str, str] = field(default_factory=dict)
    # Those that could be read, where that was tried.
    sources: Mapping[str, SourceHostFacts] = field(default_factory=dict)

    def __post_init__(self) -> None:
        dests, brokers = self.dests.values(), self.brokers.values()
        self.has_begun = any(dest.is_backed_up for dest in dests)
        self.is_cleaned = any(dest.cleaned for dest in dests)
        self.excused_ids = self.settings.excuses.broker_ids({name: each.id for name, each in self.brokers.items()})
        self.stopped_writers = {each for given in words(self.settings.stopped_writers) for each in _ids_spelt(given)}

        # The two ensembles: as phase 1 last journalled them, or else as the hosts show them.
        journalled = [dest.joined["topology"] for dest in dests if dest.joined and dest.joined["topology"]]
        topology = self.topology = max(journalled, key=journalled.count, default=None)
        self.dest_ids = list(topology["dest_ids"].values()) if topology else []
        self.dest_endpoints = tuple(self.dests[name].endpoint for name in sorted(self.dests))
        if self.unread_dests and topology:
            self.dest_endpoints = ConnectString.parse(topology["dest_connect"]).endpoints
        elsewhere = Counter(each.connect for each in brokers if not self.has_a_dest(each.connect))
        named = topology["source_connect"] if topology else max(elsewhere, key=elsewhere.__getitem__, default=None)
        self.source_connect = ConnectString.parse(named) if named else None
        self.source_endpoints = parse_all(topology["source_endpoints"] if topology else ())
        self.chroot = self.source_connect.chroot if self.source_connect else ""
        self.dest_connect = ConnectString(self.dest_endpoints, self.chroot)

        # The newest rehearsal, from a dest on which it is still open, if there is one.
        rehearsals = [dest.rehearsal for dest in dests if dest.rehearsal]
        self.rehearsal = max(rehearsals, key=lambda each: (each.is_open, each.number), default=None)

        # The cutover.
        self.attempts = {name: dest.attempt for name, dest in self.dests.items() if dest.attempt}
        attempts = list(self.attempts.values())
        self.latest_attempt, self.outcome = settlement.newest(attempts), settlement.proven_outcome(attempts)
        self.next_attempt = self.latest_attempt["attempt"] + 1 if self.latest_attempt else 1
        self.is_promoted = self.outcome == settlement.PROMOTED
        self.is_unsettled = not self.is_promoted and any(not (a["finished"] or a["carried_out"]) for a in attempts)
        # The last zxid that every dest had on disk when it was severed.
        self.cut = min(filter(None, (attempt["last_zxid"] for attempt in attempts)), default=0)

        # A source that is lost. Once a promotion or a cleanup has gone on without it, no run needs the variable.
        plan = self.latest_attempt and self.latest_attempt["plan"]
        self.was_promoted_without_source = bool(self.is_promoted and plan and plan.get("source_is_lost"))
        self.keeps_fence = any(dest.keeps_fence for dest in dests)
        self.may_lack_source = self.settings.source_is_lost or self.was_promoted_without_source or self.keeps_fence
        self.needs_fence = self.is_promoted and (self.keeps_fence or not self.is_cleaned)

    @property
    def source_lines(self) -> dict[str, str]:
        """The source's server lines: from the user, from its own config, or as phase 1 journalled them."""
        if given := [line for each in self.settings.source_servers for line in re.split(r"\s+(?=server\.)", each)]:
            lines = Properties.parse("\n".join(given).encode()).values
            if len(members(lines)) != len(given):
                raise MigrationError("Write each of zk_migration_source_servers like server.1=zk1:2888:3888.")
            return lines
        if self.sources:
            return without_wildcards([host.server_lines for host in self.sources.values()])
        observing = next((dest.joined["observing"] for dest in self.dests.values() if dest.joined), None)
        if not observing:
            return {}
        return {**server_lines(observing["source_servers"], "participant"), **observing["source_groups"]}

    @property
    def way_to_source(self) -> ConnectString | None:
        """From the first broker's host, which does the asking. Another broker's localhost would mean nothing there."""
        usual = self.source_connect
        own = ConnectString.parse(next(iter(self.brokers.values())).connect) if self.brokers else None
        if not usual or not own or own.chroot != usual.chroot or not all(each.is_local for each in usual.endpoints):
            return usual
        return ConnectString(tuple(dict.fromkeys([*usual.endpoints, *own.endpoints])), usual.chroot)

    @cached_property
    def unread_zxids(self) -> list[list[int]]:
        """The stretches whose logs were purged on every dest before a run had read them."""
        unread, reached = [], None
        for first, last in sorted(stretch for dest in self.dests.values() for stretch in dest.logs.read):
            if reached is not None and first > reached + 1:
                unread.append([reached, first])
            reached = max(last, reached or 0)
        return unread

    def is_excused(self, broker: str) -> bool:
        facts = self.brokers.get(broker)
        return broker in self.settings.excuses.brokers or bool(facts and facts.id in self.excused_ids)

    def names_a_dest(self, broker: str) -> bool:
        return self.has_a_dest(self.brokers[broker].connect)

    def has_a_dest(self, connect: str) -> bool:
        return not set(ConnectString.parse(connect).endpoints).isdisjoint(self.dest_endpoints)

    def is_just_the_dests(self, connect: str) -> bool:
        return set(ConnectString.parse(connect).endpoints) == set(self.dest_endpoints)
