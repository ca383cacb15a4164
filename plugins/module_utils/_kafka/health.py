"""The rules that say whether Kafka is healthy, and whether its partitions can spare some brokers."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import AbstractSet, Collection, Iterable, Iterator, Mapping

from .._core.errors import some_of
from .partitions import NO_LEADER, Cluster, MinIsr, Partition, State, counted


class Obstacle(Enum):
    SHARED = "that two brokers of the batch share"
    MOVING = "being reassigned"
    LAGGING = "with another replica out of the ISR"
    AT_MINIMUM = "that would fall below min.insync.replicas"


@dataclass(frozen=True)
class Rules:
    """An excuse waives as little as it can.

    An excused broker is not waited for, and counts towards min.insync.replicas only while it is in sync. An excused
    partition may fall below its minimum, but still loses one replica at a time, unless it is ignored: that
    is for one that was out of sync from the start, and might be waited for without end.
    """

    min_isr: MinIsr
    excused_brokers: AbstractSet[int] = frozenset()
    excused_topics: AbstractSet[str] = frozenset()
    ignored_partitions: AbstractSet[str] = frozenset()

    def obstacle(
        self, partition: Partition, state: State, batch: AbstractSet[int], live: AbstractSet[int]
    ) -> Obstacle | None:
        """Why this partition cannot spare the batch now."""
        others = [broker for broker in partition.replicas if broker not in batch]
        leaving = len(partition.replicas) - len(others)
        if not leaving or partition.is_among(self.ignored_partitions):
            return None
        if leaving > 1:
            return Obstacle.SHARED
        if partition.is_moving:
            return Obstacle.MOVING
        if self.lagging(partition, state, live) - batch:
            return Obstacle.LAGGING
        return Obstacle.AT_MINIMUM if self.is_too_few(partition, state.in_sync(live).intersection(others)) else None

    def lagging(self, partition: Partition, state: State, live: Collection[int]) -> set[int]:
        """Its replicas that are out of sync, and not excused."""
        return set(partition.replicas).difference(state.in_sync(live), self.excused_brokers)

    def obstacles(
        self, states: Mapping[Partition, State], batch: AbstractSet[int], live: AbstractSet[int]
    ) -> dict[Obstacle, list[Partition]]:
        found: dict[Obstacle, list[Partition]] = {}
        for partition, state in states.items():
            if obstacle := self.obstacle(partition, state, batch, live):
                found.setdefault(obstacle, []).append(partition)
        return found

    def is_too_few(self, partition: Partition, brokers: Collection[int]) -> bool:
        is_short = len(brokers) < self.min_isr.required(partition.topic, brokers)
        return is_short and not partition.is_among(self.excused_topics)

    def doomed(
        self, partitions: Iterable[Partition], restarting: AbstractSet[int], absent: AbstractSet[int]
    ) -> list[Partition]:
        """Those that no amount of waiting would let spare one of the restarting brokers."""
        limits = self.min_isr
        # A topic with replicas to spare under the strictest setting needs no closer look.
        strictest = max([1, *limits.of_brokers.values(), *limits.in_files.values(), limits.cluster_default or 1])
        return [
            each
            for each in partitions
            if len(each.replicas) <= limits.of_topics.get(each.topic, strictest) or not absent.isdisjoint(each.replicas)
            if self._is_doomed(each, restarting, absent)
        ]

    def _is_doomed(self, partition: Partition, restarting: AbstractSet[int], absent: AbstractSet[int]) -> bool:
        present = [broker for broker in partition.replicas if broker not in absent]
        return any(
            self.is_too_few(partition, [other for other in present if other != broker])
            for broker in present
            if broker in restarting
        )

    def awaits(self, partition: Partition, state: State, batch: AbstractSet[int]) -> bool:
        """Whether a restarted broker has yet to rejoin this partition's ISR, or to lead it as its last member."""
        is_behind = any(
            broker in batch and (broker not in state.isr or state.leader == NO_LEADER) for broker in partition.replicas
        )
        return is_behind and not partition.is_moving and not partition.is_among(self.ignored_partitions)


def described(obstacles: Mapping[Obstacle, list[Partition]]) -> str:
    return "; ".join(f"{counted(partitions)} {obstacle.value}" for obstacle, partitions in obstacles.items())


def health_problems(cluster: Cluster, rules: Rules) -> Iterator[str]:
    """The cause and the fix of each kind of trouble. A healthy cluster has none."""
    live, excuse = cluster.registered, "or name the topics in zk_migration_excused_topics."
    states = {each: state for each, state in cluster.states.items() if not each.is_among(rules.excused_topics)}
    lagging = {
        each: behind
        for each, state in states.items()
        if not (state.is_offline(live) or each.is_moving) and (behind := rules.lagging(each, state, live))
    }
    if cluster.controller is None:
        yield "Kafka has no controller: wait for the election, or look in the brokers' logs."
    if offline := [each for each, state in states.items() if state.is_offline(live)]:
        yield f"Kafka has {counted(offline)} offline: bring a replica back, {excuse}"
    if brokers := sorted({broker for behind in lagging.values() for broker in behind}):
        yield (
            f"Kafka has {counted(list(lagging))} with a replica out of the ISR, on broker "
            f"{some_of(brokers)}: wait for it to catch up, or name it in zk_migration_excused_brokers."
        )
    if moving := [each for each in states if each.is_moving]:
        yield f"Kafka is reassigning {counted(moving)}: wait for that to end, {excuse}"


def doomed_refusal(doomed: list[Partition]) -> Iterator[str]:
    if doomed:
        yield (
            f"A restart would take {counted(doomed)} offline or below min.insync.replicas. "
            f"Give them more live replicas, or accept that in zk_migration_excused_topics: {topics_of(doomed)}"
        )


def topics_of(partitions: list[Partition]) -> str:
    return ", ".join(sorted({partition.topic for partition in partitions}))
