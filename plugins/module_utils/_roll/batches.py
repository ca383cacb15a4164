"""Grouping brokers that share no partition: graph colouring, with a limit on each colour."""

from __future__ import annotations

from collections import defaultdict
from typing import AbstractSet, Collection, Dict, Iterable, Set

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
    batches = []
    while left:
        batches.append(_fill(left, neighbours, cap))
        left.difference_update(batches[-1])
    return sorted(batches, key=len, reverse=True)


def _fill(left: set[int], neighbours: Neighbours, cap: int) -> list[int]:
    """Start with the broker that is hardest to place, then add whichever rules out the fewest others."""
    batch = [max(sorted(left), key=lambda broker: len(neighbours[broker] & left))]
    candidates = left - neighbours[batch[0]] - {batch[0]}
    while candidates and len(batch) < cap:
        chosen = min(sorted(candidates), key=lambda broker: len(neighbours[broker] & candidates))
        batch.append(chosen)
        candidates -= neighbours[chosen] | {chosen}
    return sorted(batch)
