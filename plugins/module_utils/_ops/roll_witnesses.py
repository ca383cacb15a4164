"""Telling, from a few partitions, whether Kafka's controller has noticed that a broker is gone.

After an unclean stop a broker stays in its ISRs until it does, and started by then, would pass for caught up.
One ISR without the broker is proof enough: it can rejoin that only after the controller has dealt with them all.
"""

from __future__ import annotations

from typing import Dict, Iterator, Mapping

from .._client.roll_metadata import Metadata
from .._model.partitions import Partition, State

# A partition's number by its topic. Of several topics, as the controller neglects one that is being deleted.
Witnesses = Dict[str, int]

_ENOUGH = 5


def of(broker: int, states: Mapping[Partition, State]) -> Witnesses:
    """A few partitions whose ISR the broker must leave when it stops. The last member of an ISR stays in it."""
    found: Witnesses = {}
    for partition, state in states.items():
        if broker in state.isr and len(state.isr) > 1:
            found[partition.topic] = partition.number
            if len(found) == _ENOUGH:
                break
    return found


def unnoticed(metadata: Metadata, witnesses: Mapping[int, Witnesses]) -> Iterator[int]:
    """The brokers that are not registered, and yet in all of those ISRs beside a live one."""
    live = metadata.broker_ids()
    for broker in witnesses.keys() - live:
        states = metadata.states([Partition(*each, ()) for each in witnesses[broker].items()]).values()
        if states and all(broker in state.isr and live.intersection(state.isr) for state in states):
            yield broker
