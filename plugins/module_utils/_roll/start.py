"""Starting a stopped broker once the cluster has let it go, and watching it until it registers.

A broker that meets its own registration exits. After an unclean stop it also stays in its ISRs until the controller
notices, and started by then, would pass for caught up. One ISR without the broker is proof enough: it can rejoin that
only after the controller has dealt with them all.
"""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Callable

from .._core.errors import MigrationError, some_of
from .._host.waiting import Clock, Stopwatch, poll, wait_for
from .._kafka.metadata import Metadata, metadata_at
from .._kafka.partitions import Partition
from .restart import Restart
from .types import ClearedBroker

_CONNECT_SECONDS = 2
# Each look opens a session, which is a write for the ensemble.
_LOOK_SECONDS = 5


def start_if_prompt(restart: Restart, broker: ClearedBroker) -> bool:
    """False if that would take long. The host then gives its fork to another, whose broker may be waiting."""
    is_gone = not broker.epoch or (restart.stops_promptly() and ask(broker, until_gone, 0) == "")
    if is_gone:
        restart.start()
    return is_gone


def start_once_gone(restart: Restart, broker: ClearedBroker, unanswered: Stopwatch) -> None:
    settings, clock = restart.settings, restart.clock

    def awaited() -> str | None:
        if (what := ask(broker, until_gone, _LOOK_SECONDS, clock)) is None:
            return "its session to expire" if unanswered.seconds(clock) < restart.expiry_seconds() else None
        unanswered.since = None
        if what and clock.time() - restart.stage()["time"] > settings.roll_stop_timeout + settings.roll_stall_timeout:
            raise MigrationError(f"The roll stopped, after zk_migration_roll_stall_timeout of waiting for {what}.")
        return what

    restart.await_exit(broker.host)
    wait_for(awaited, unanswered, clock=clock)
    restart.start()


def await_registration(restart: Restart, broker: ClearedBroker, waited: Stopwatch) -> bool:
    """If it exits first, it gets its old config back. False if ZooKeeper does not answer this host."""
    what: str | None = None

    def awaited() -> str | None:
        nonlocal what
        restart.watch()
        what = ask(broker, _until_registered, _LOOK_SECONDS, restart.clock)
        if what and waited.seconds(restart.clock) > restart.settings.roll_start_timeout:
            raise did_not_register([broker.host])
        return what

    wait_for(awaited, waited, clock=restart.clock)
    return what is not None


def did_not_register(hosts: list[str]) -> MigrationError:
    return MigrationError(
        f"{some_of(hosts)} did not register within zk_migration_roll_start_timeout. "
        "It may be recovering its logs, so it was left running. Look, then run again."
    )


def ask(
    broker: ClearedBroker, question: Callable[[ClearedBroker, Metadata], str], seconds: float, clock: Clock = time
) -> str | None:
    """What the question still waits for after this long. None if this cluster's ZooKeeper gives no answer here."""
    with suppress(MigrationError), metadata_at(broker.zookeeper, _CONNECT_SECONDS) as metadata:
        # The address can be localhost, and so mean another ensemble here.
        if metadata.cluster_id() == broker.cluster_id:
            poll(lambda: not question(broker, metadata), seconds, clock=clock)
            return question(broker, metadata)
    return None


def until_gone(broker: ClearedBroker, metadata: Metadata) -> str:
    live = metadata.registrations([broker.id])
    if broker.id in live:
        # With another epoch, a supervisor has started it again already.
        return f"{broker.host} to shut down" if live[broker.id].epoch == broker.epoch else ""
    others = metadata.broker_ids()
    states = metadata.states([Partition(*each, ()) for each in broker.isr_samples.items()]).values()
    is_unnoticed = states and all(broker.id in state.isr and state.in_sync(others) for state in states)
    return f"the controller to take {broker.host} out of the ISRs" if is_unnoticed else ""


def _until_registered(broker: ClearedBroker, metadata: Metadata) -> str:
    return "" if metadata.registrations([broker.id]) else f"{broker.host} to register"
