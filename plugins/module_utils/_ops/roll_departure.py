"""Telling whether the cluster has let a stopped broker go, so that it may start.

A broker that meets its own registration exits. After an unclean stop it also stays in its ISRs until the controller
notices, and started by then, would pass for caught up. One ISR without the broker is proof enough: it can rejoin that
only after the controller has dealt with them all.
"""

from __future__ import annotations

from .._client.roll_metadata import Metadata
from .._client.session import connect
from .._model.endpoints import ConnectString
from .._model.errors import MigrationError
from .._model.partitions import Partition
from .._model.roll_types import Departure

_CONNECT_SECONDS = 2


def is_registered(departure: Departure, metadata: Metadata) -> bool:
    """As it was before the stop. A supervisor may have started it again already."""
    return any(each.epoch == departure["epoch"] for each in metadata.registrations([departure["id"]]).values())


def has_left(departure: Departure, metadata: Metadata) -> bool:
    if is_registered(departure, metadata):
        return False
    broker, live = departure["id"], metadata.broker_ids()
    if broker in live:
        return True
    states = metadata.states([Partition(*each, ()) for each in departure["witnesses"].items()]).values()
    is_unnoticed = states and all(broker in state.isr and live.intersection(state.isr) for state in states)
    return not is_unnoticed


def is_seen_from_here(departure: Departure) -> bool:
    """One look from the broker's own host. Whatever that cannot settle is left to the monitor."""
    address = ConnectString.parse(departure["zookeeper"])
    try:
        with connect(address.endpoints, _CONNECT_SECONDS) as session:
            session.sync()
            metadata = Metadata(session, address.chroot)
            # The address can be localhost, and so mean another ensemble here.
            return metadata.cluster_id() == departure["cluster_id"] and has_left(departure, metadata)
    except MigrationError:
        return False
