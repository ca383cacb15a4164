"""Kafka's partitions, as its znodes describe them, and those that the user accepts being without."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import AbstractSet, Collection, Iterable, Mapping, NamedTuple, Sequence

from .._core.errors import some_of

MIN_ISR = "min.insync.replicas"
NO_LEADER = -1


class Partition(NamedTuple):
    topic: str
    number: int
    replicas: tuple[int, ...]  # the preferred leader first
    is_moving: bool = False

    def __str__(self) -> str:
        return f"{self.topic}-{self.number}"

    def is_among(self, names: Collection[str]) -> bool:
        """Whether it is named, by itself or by its topic."""
        return bool(names) and (self.topic in names or str(self) in names)


class State(NamedTuple):
    leader: int
    isr: tuple[int, ...]

    @classmethod
    def parse(cls, data: bytes | None) -> State:
        """A partition that the controller has yet to see has no state, and so no leader."""
        if not data:
            return cls(NO_LEADER, ())
        fields = json.loads(data)
        return cls(fields["leader"], tuple(fields["isr"]))

    def is_offline(self, live: Collection[int]) -> bool:
        return self.leader not in live

    def in_sync(self, live: Collection[int]) -> set[int]:
        """A dead broker stays in an ISR until the controller notices, and for good if it was the last."""
        return {broker for broker in self.isr if broker in live}


def parse_assignment(topic: str, data: bytes) -> list[Partition]:
    fields = json.loads(data or b"{}")
    moving = {*fields.get("adding_replicas", ()), *fields.get("removing_replicas", ())}
    return [
        Partition(topic, int(number), tuple(replicas), number in moving)
        for number, replicas in fields.get("partitions", {}).items()
    ]


@dataclass(frozen=True)
class MinIsr:
    """Every place that can set min.insync.replicas, strongest first."""

    of_topics: Mapping[str, int] = field(default_factory=dict)
    of_brokers: Mapping[int, int] = field(default_factory=dict)
    cluster_default: int | None = None
    in_files: Mapping[int, int] = field(default_factory=dict)

    def required(self, topic: str, leaders: Iterable[int]) -> int:
        """The leader's value is the one that counts, and any of these brokers may come to lead."""
        return self.of_topics.get(topic) or max(map(self._of_broker, leaders), default=1)

    def _of_broker(self, broker: int) -> int:
        found = self.of_brokers.get(broker) or self.cluster_default or self.in_files.get(broker)
        # A file that we could not read is taken to be as strict as any that we could.
        return found or max(self.in_files.values(), default=1)


@dataclass(frozen=True)
class Cluster:
    """One reading of all that the brokers' health depends on."""

    id: str | None
    zxid: int  # the reading is at least as new as this
    controller: int | None
    registered: Mapping[int, AbstractSet[str]]  # with their advertised hosts
    states: Mapping[Partition, State]
    min_isr: MinIsr
    racks: Mapping[int, str]  # of the registered brokers that have one


def counted(partitions: Sequence[Partition]) -> str:
    """Such as "2 partitions (orders-0, orders-7)"."""
    return f"{len(partitions)} partition{'s' * (len(partitions) != 1)} ({some_of(partitions)})"


@dataclass(frozen=True)
class Excuses:
    brokers: set[str] = field(default_factory=set)  # inventory names and broker ids
    topics: set[str] = field(default_factory=set)  # and partitions, such as orders-7

    def broker_ids(self, ids: Mapping[str, int | None]) -> set[int]:
        """Those that are excused by their number, or by their name in these hosts' ids."""
        named = {broker for host, broker in ids.items() if host in self.brokers and broker is not None}
        return named | {int(name) for name in self.brokers if name.isdecimal()}

    @property
    def listed(self) -> list[str]:
        return [*sorted(self.brokers), *sorted(self.topics)]
