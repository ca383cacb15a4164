"""Telling whether the cluster has let a stopped broker go. Its own host asks, so that it waits for no other broker.

A broker that meets its own registration exits. After an unclean stop it also stays in its ISRs until the controller
notices, and started by then, would pass for caught up. One ISR without the broker is proof enough: it can rejoin that
only after the controller has dealt with them all.
"""

from __future__ import annotations

import time
from typing import Mapping

from .._client.roll_metadata import Metadata
from .._client.session import Unavailable, connect
from .._host.install import Install
from .._host.waiting import SLICE_SECONDS, StillWaiting, poll
from .._model.endpoints import ConnectString
from .._model.errors import MigrationError
from .._model.partitions import Partition
from .._model.roll_types import Departure


def wait(departure: Departure, install: Install, timeout: float, resume: Mapping[str, float]) -> None:
    """Call it once the old process has exited."""
    since, address = resume.get("since", time.time()), ConnectString.parse(departure["zookeeper"])
    try:
        with connect(address.endpoints) as session:
            session.sync()
            metadata = Metadata(session, address.chroot)
            has_left = poll(lambda: not outstanding(departure, install, metadata), SLICE_SECONDS)
            awaited = None if has_left else outstanding(departure, install, metadata)
    except Unavailable as error:
        awaited = f"an answer ({str(error).rstrip('.')})"
    if not awaited:
        return
    if time.time() - since > timeout:
        raise MigrationError(f"Kafka exited, and zk_migration_roll_stop_timeout passed in waiting for {awaited}.")
    raise StillWaiting(f"Waiting for {awaited}.", since=since)


def outstanding(departure: Departure, install: Install, metadata: Metadata) -> str | None:
    broker = departure["id"]
    if registration := metadata.registrations([broker]).get(broker):
        # A supervisor may have started it already.
        is_new = registration.epoch != departure["epoch"] and install.process()
        return None if is_new else f"the registration of broker {broker} to go"
    states = metadata.states([Partition(*each, ()) for each in departure["witnesses"].items()]).values()
    if states and all(broker in state.isr for state in states):
        live = metadata.broker_ids()
        if all(live.intersection(state.isr) for state in states):
            return f"the controller to take broker {broker} out of the ISRs"
    return None
