"""The rules that say whether the partitions can spare some brokers."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import AbstractSet, Iterable, Mapping

from .partitions import NO_LEADER, MinIsr, Partition, State, counted

_ENOUGH_WITNESSES = 5


class Obstacle(Enum):
    SHARED = "that two brokers of the batch share"
    MOVING = "being reassigned"
    LAGGING = "with another replica out of the ISR"
    AT_MINIMUM = "that would fall below min.insync.replicas"


@dataclass(frozen=True)
class Rules:
    """An excuse waives as little as it can.

    An excused broker is not waited for, and counts towards min.insync.replicas only while it is in sync. An excused
    partition may fall below its minimum, but still loses one replica at a time, unless it is `written_off`.
    """

    min_isr: MinIsr
    excused_brokers: AbstractSet[int] = frozenset()
    excused_topics: AbstractSet[str] = frozenset()
    written_off: AbstractSet[str] = frozenset()

    def obstacle(
        self, partition: Partition, state: State, batch: AbstractSet[int], live: AbstractSet[int]
    ) -> Obstacle | None:
        """Why this partition cannot spare the batch now."""
        others = [broker for broker in partition.replicas if broker not in batch]
        leaving = len(partition.replicas) - len(others)
        if not leaving or partition.is_among(self.written_off):
            return None
        if leaving > 1:
            return Obstacle.SHARED
        if partition.is_moving:
            return Obstacle.MOVING
        # A dead broker stays in an ISR until the controller notices, and for good if it was the last.
        in_sync = [broker for broker in others if broker in state.isr and broker in live]
        if any(broker not in in_sync and broker not in self.excused_brokers for broker in others):
            return Obstacle.LAGGING
        return Obstacle.AT_MINIMUM if self.is_too_few(partition, in_sync) else None

    def obstacles(
        self, states: Mapping[Partition, State], batch: AbstractSet[int], live: AbstractSet[int]
    ) -> dict[Obstacle, list[Partition]]:
        found: dict[Obstacle, list[Partition]] = {}
        for partition, state in states.items():
            if obstacle := self.obstacle(partition, state, batch, live):
                found.setdefault(obstacle, []).append(partition)
        return found

    def is_too_few(self, partition: Partition, brokers: list[int]) -> bool:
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
        return is_behind and not partition.is_moving and not partition.is_among(self.written_off)


def witnesses(broker: int, states: Mapping[Partition, State]) -> dict[str, int]:
    """A few partitions whose ISR the broker must leave when it stops. The last member of an ISR stays in it.

    They are of several topics, as the controller neglects one that is being deleted.
    """
    found: dict[str, int] = {}
    for partition, state in states.items():
        if broker in state.isr and len(state.isr) > 1:
            found[partition.topic] = partition.number
            if len(found) == _ENOUGH_WITNESSES:
                break
    return found


def described(obstacles: Mapping[Obstacle, list[Partition]]) -> str:
    return "; ".join(f"{counted(partitions)} {obstacle.value}" for obstacle, partitions in obstacles.items())
