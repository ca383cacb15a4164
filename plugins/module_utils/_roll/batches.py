"""Grouping brokers that share no partition: graph colouring, with a limit on each colour."""

from __future__ import annotations

from collections import defaultdict
from typing import AbstractSet, Collection, Dict, Iterable, Mapping, Set

from .._kafka.partitions import Partition

Neighbours = Dict[int, Set[int]]

_DEFAULT_SHARE = 20  # one broker in twenty


def default_cap(cluster_size: int) -> int:
    return max(1, cluster_size // _DEFAULT_SHARE)


def neighbours_in(partitions: Iterable[Partition]) -> Neighbours:
    """For each broker, itself and those with which it shares a partition."""
    neighbours: Neighbours = defaultdict(set)
    for partition in partitions:
        for broker in partition.replicas:
            neighbours[broker].update(partition.replicas)
    return neighbours


def ignoring_racks(partitions: Iterable[Partition], racks: Mapping[int, str]) -> set[Partition]:
    """Those with two replicas in one rack, although there are racks enough."""
    count = len(set(racks.values()))
    return {
        each
        for each in partitions
        if len({racks.get(broker, broker) for broker in each.replicas}) < len(each.replicas) <= count
        if not each.is_moving
    }


def in_order(brokers: AbstractSet[int], neighbours: Neighbours, cap: int, controller: int | None) -> list[list[int]]:
    """A canary alone, then the fullest batches, then the controller alone."""
    batches = packed(brokers - {controller}, neighbours, cap)
    if batches:
        # Taken from the smallest batch, the canary often costs no extra one.
        candidates = [broker for batch in reversed(batches) for broker in batch]
        # Only a broker that rejoins an ISR shows that its new config works.
        canary = max(candidates, key=lambda broker: len(neighbours[broker]) > 1)
        batches = [[canary], *filter(None, ([broker for broker in batch if broker != canary] for batch in batches))]
    return [*batches, [controller]] if controller is not None and controller in brokers else batches


def packed(brokers: Collection[int], neighbours: Neighbours, cap: int) -> list[list[int]]:
    """Few batches of at most `cap` brokers that share nothing, the fullest first."""
    left = set(brokers)
    # How many of those that are left each one rules out. It is kept up, as counting anew would be cubic.
    hardness = {broker: len(neighbours[broker] & left) for broker in sorted(left)}
    batches = []
    while left:
        batches.append(_fill(max(hardness, key=hardness.__getitem__), left, neighbours, cap))
        for broker in batches[-1]:
            left.remove(broker)
            del hardness[broker]
            for other in neighbours[broker] & left:
                hardness[other] -= 1
    return sorted(batches, key=len, reverse=True)


def _fill(hardest: int, left: set[int], neighbours: Neighbours, cap: int) -> list[int]:
    """Start with the broker that is hardest to place, then add whichever rules out the fewest others."""
    batch = [hardest]
    candidates = left - neighbours[hardest] - {hardest}
    while candidates and len(batch) < cap:
        chosen = min(sorted(candidates), key=lambda broker: len(neighbours[broker] & candidates))
        batch.append(chosen)
        candidates -= neighbours[chosen] | {chosen}
    return sorted(batch)
