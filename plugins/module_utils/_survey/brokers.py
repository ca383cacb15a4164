"""Where each broker's settings lead, in its file and in its running process."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._core.endpoints import AUTHORIZER_URL, CONNECT, ConnectString, Endpoint
from .._zookeeper.subtree import Subtree
from .hosts import Hosts

if TYPE_CHECKING:
    from .source import SourceFacts


@dataclass(frozen=True)
class BrokerSettings:
    hosts: Hosts
    source: SourceFacts | None

    def left_on_source(self, broker: str) -> list[str]:
        """Its other settings that lead to Kafka's znodes on the source."""
        facts, source = self.hosts.brokers[broker], self.source
        addresses = set(source.addresses if source else ())
        if not self.hosts.names_a_dest(broker):
            addresses.update(facts.addresses)
        ports = {endpoint.port for endpoint in addresses}
        known = [self._before_the_move(broker).get(CONNECT), self.hosts.source_connect]
        names = {endpoint for each in known if each for endpoint in ConnectString.parse(str(each)).endpoints}

        def leads_there(connect: ConnectString, resolved: list[Endpoint]) -> bool:
            is_local = any(each.is_local and each.port in ports for each in resolved)
            is_source = is_local or addresses.intersection(resolved) or names.intersection(connect.endpoints)
            return bool(is_source) and self._is_kafkas(connect.chroot)

        others = facts.other_settings.items()
        return [key for key, each in others if leads_there(*each)]

    def why_not_moved(self, broker: str) -> str | None:
        """What could still take it to the source, wherever its session is now."""
        hosts, read = self.hosts, self.hosts.brokers[broker].started_with
        if not hosts.is_just_the_dests(hosts.brokers[broker].connect):
            return "Its config names a source host"
        if AUTHORIZER_URL in self.left_on_source(broker):
            return f"Its {AUTHORIZER_URL} names the source"
        if read is None:
            # After the cutover the source turns its session away, and the seal a new one.
            return None if hosts.is_promoted else "Its config has changed since it started, so it may know the source"
        if not all(hosts.is_just_the_dests(connect) for key, connect in read.items() if self._must_move(broker, key)):
            return "It started with a config that named the source"
        return None

    def may_know_a_dest(self, broker: str) -> bool:
        read = self.hosts.brokers[broker].started_with or {}
        named = self.hosts.names_a_dest(broker) or any(map(self.hosts.has_a_dest, read.values()))
        return named or bool(self._authorizer_on_dest(broker))

    def on_dest(self, broker: str) -> dict[str, str]:
        """What phase 2 gives it."""
        settings, others = {CONNECT: str(self.hosts.dest_connect)}, self.hosts.brokers[broker].other_settings
        if AUTHORIZER_URL in self.left_on_source(broker) or self._authorizer_on_dest(broker):
            settings[AUTHORIZER_URL] = str(self.hosts.dest_connect._replace(chroot=others[AUTHORIZER_URL][0].chroot))
        return settings

    def on_source(self, broker: str) -> dict[str, str]:
        """What a rollback gives it: what it had, or else a way that works from any host."""
        hosts, usual = self.hosts, self.hosts.source_connect
        if not usual or any(endpoint.is_local for endpoint in usual.endpoints):
            usual = ConnectString(tuple(hosts.source_endpoints), hosts.chroot)
        original = self._before_the_move(broker)
        settings = {CONNECT: original.get(CONNECT, str(usual))}
        for key, connect in self._authorizer_on_dest(broker).items():
            settings[key] = original.get(key, str(usual._replace(chroot=ConnectString.parse(connect).chroot)))
        return settings

    def ways_back(self) -> list[Endpoint]:
        """The servers that a rollback would give the brokers, but for those that differ from host to host."""
        strings = {self.on_source(broker)[CONNECT] for broker in filter(self.may_know_a_dest, self.hosts.brokers)}
        return sorted({way for each in strings for way in ConnectString.parse(each).endpoints if not way.is_local})

    def _before_the_move(self, broker: str) -> dict[str, str]:
        """Its connect strings as we found them when we last pointed them at the dest."""
        has_a_dest, edits = self.hosts.has_a_dest, self.hosts.brokers[broker].edits
        return {key: old for key, old, new in edits if has_a_dest(new) and not has_a_dest(old)}

    def _must_move(self, broker: str, key: str) -> bool:
        """An authorizer's URL may stay elsewhere only if the file, whose names were resolved, still has it so."""
        facts = self.hosts.brokers[broker]
        in_file, read = facts.other_settings.get(key), (facts.started_with or {})[key]
        is_unchanged = in_file is not None and in_file[0] == ConnectString.parse(read)
        return key == CONNECT or not is_unchanged or self.hosts.has_a_dest(read)

    def _authorizer_on_dest(self, broker: str) -> dict[str, str]:
        setting = self.hosts.brokers[broker].other_settings.get(AUTHORIZER_URL)
        return {AUTHORIZER_URL: str(setting[0])} if setting and self.hosts.has_a_dest(str(setting[0])) else {}

    def _is_kafkas(self, chroot: str) -> bool:
        return chroot == self.hosts.chroot or chroot in Subtree.of_kafka(self.hosts.chroot)
