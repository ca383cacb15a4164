"""The probing host's part: the plan, and the waits until a batch may stop and until it is back."""

from __future__ import annotations

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Callable, Mapping, TypeVar

from .._core.endpoints import CONNECT
from .._core.errors import MigrationError, some_of
from .._core.zxid import opened_by
from .._host.waiting import Clock, StillWaiting, Stopwatch, poll, wait_for
from .._kafka.health import Obstacle, Rules, described
from .._kafka.metadata import KraftMigration, Metadata, metadata_at
from .._kafka.partitions import Partition, State, counted
from .._run.settings import Settings
from .._zookeeper.session import Unavailable
from .plan import Plan, imbalance
from .report import min_isr_in_files
from .store import Store
from .types import BatchOutcome, Clearance, ClearedBroker, Request

T = TypeVar("T")

# A start that takes longer is watched on the broker's own host, which can see whether the process still lives.
_REGISTRATION_SECONDS = 10
# Kafka registers before it has finished starting. A broker not seen to rejoin an ISR is watched for this long.
_PROBATION_SECONDS = 5
_POLLED_PARTITIONS = 100
_ISR_SAMPLES = 5


def plan_roll(request: Request, *, check_mode: bool) -> Plan:
    with metadata_at(request.zookeeper) as metadata:
        return plan_from(metadata, request, time.time(), check_mode=check_mode)


def plan_from(metadata: Metadata, request: Request, now: float, *, check_mode: bool) -> Plan:
    """From the one full reading of the cluster."""
    if metadata.kraft_migration() is KraftMigration.HAS_THE_CONTROLLER:
        raise MigrationError(
            "Kafka is migrating to KRaft, so ZooKeeper's picture of its ISRs may lag. Finish or revert that first."
        )
    cluster, assigned = metadata.cluster(min_isr_in_files(request.brokers.values()))
    if cluster.id is None:
        raise MigrationError(f"There is no Kafka cluster at {request.zookeeper}. Check the hosts and the chroot.")
    plan = Plan(request, cluster, now)
    if plan.batches and not check_mode:
        Store(plan).begin(assigned, cluster.min_isr)
    return plan


@dataclass
class Timers:
    stalled: Stopwatch = field(default_factory=Stopwatch)
    soaked: Stopwatch = field(default_factory=Stopwatch)


def with_batch(plan: Plan, index: int, settings: Settings, timers: Timers, step: Callable[..., T], *args: object) -> T:
    """A ZooKeeper that does not answer is waited for like anything else."""
    batch = Batch(plan, index, settings, timers)
    try:
        with metadata_at(plan.zookeeper) as metadata:
            return step(batch, metadata, *args)
    except Unavailable as error:
        what = batch.unless_stalled(f"an answer ({str(error).rstrip('.')})")
        raise StillWaiting(f"Waiting for {what}.", timers) from None


class Batch:
    def __init__(self, plan: Plan, index: int, settings: Settings, timers: Timers, clock: Clock = time) -> None:
        self._plan, self._index = plan, index
        self._settings, self._timers, self._clock = settings, timers, clock
        self._store = Store(plan)
        self._store.refuse_if_replaced()
        self._is_last = index == len(plan.batches) - 1
        self._hosts = {plan.ids[host]: host for host in plan.batches[index]}

    def clear(self, metadata: Metadata) -> Clearance:
        """Wait until every partition can spare this batch."""
        clearance: Clearance = {}

        def awaited() -> str | None:
            began = self._clock.time()
            if hindrance := self._try_to_clear(metadata, clearance):
                # A large cluster's ZooKeeper gets as much rest as work.
                self._clock.sleep(self._clock.time() - began)
            return hindrance

        wait_for(awaited, self._timers, 0.1, self._clock)
        return clearance

    def back(self, metadata: Metadata, cleared: Clearance, failures: str, look_ahead: bool) -> BatchOutcome:
        """Wait for the batch to register and to catch up, then soak."""
        clock, stop_file = self._clock, self._store.stop_file
        if self._timers.soaked.since is None:
            unregistered = partial(self._unregistered, metadata)
            has_rejoined = all(each.isr_samples for each in cleared.values())
            if poll(lambda: not unregistered(), _REGISTRATION_SECONDS, 0.02, clock):
                self._await_isrs(metadata)
            if late := unregistered() or poll(unregistered, 0 if has_rejoined else _PROBATION_SECONDS, clock=clock):
                return BatchOutcome(late)
            if failures:
                raise MigrationError(f"{failures} It is back in its ISRs, and the roll stops here.")
            self._refuse_if_astray(metadata)

        def soak() -> str | None:
            left = self._settings.roll_soak - self._timers.soaked.seconds(clock)
            return None if left <= 0 or self._is_last or stop_file.exists() else f"{left:.0f} s more of soak time"

        wait_for(soak, self._timers, clock=clock)
        if self._is_last or stop_file.exists():
            stop_file.unlink(missing_ok=True)
            states = metadata.states(metadata.partitions(metadata.topics()))
            return BatchOutcome(is_over=True, notes=list(imbalance(states)))
        return BatchOutcome(next_clearance=self._clear_next(metadata) if look_ahead else None)

    def unless_stalled(self, what: str, left: float = math.inf) -> str:
        """A wait has no time limit as long as what it waits for keeps shrinking."""
        if self._timers.stalled.seconds(self._clock, left) > self._settings.roll_stall_timeout:
            raise MigrationError(
                f"The roll stopped at {some_of(list(self._hosts.values()))}, with no progress for "
                f"zk_migration_roll_stall_timeout while waiting for {what}. Mend or excuse that; run again."
            )
        return what

    def _clear_next(self, metadata: Metadata) -> Clearance | None:
        """One try, which saves the next batch a call. Whatever hinders it, its own `clear` will say."""
        clearance: Clearance = {}
        with suppress(MigrationError):
            Batch(self._plan, self._index + 1, self._settings, Timers(), self._clock)._try_to_clear(metadata, clearance)
        return clearance or None

    def _try_to_clear(self, metadata: Metadata, clearance: Clearance) -> str | None:
        """Returns what is in the way, or else fills the clearance in."""
        # This server may have fallen behind its leader during a wait.
        metadata.session.sync()
        restarted, registered = self._plan.already_restarted, metadata.registrations(self._hosts)
        epochs = {broker: each.epoch for broker, each in registered.items() if self._hosts[broker] not in restarted}
        partitions = self._store.partitions_of(epochs.keys(), metadata) if epochs else []
        min_isr = self._store.min_isr_of({each.topic for each in partitions}, metadata)
        rules = replace(self._plan.rules, min_isr=min_isr)
        states = metadata.states(partitions)
        if epochs and (hindrance := self._hindrance(metadata, set(epochs), states, rules)):
            return hindrance
        cluster = self._plan.zookeeper, metadata.cluster_id()
        for broker, host in self._hosts.items():
            samples = _isr_samples(broker, states) if broker in epochs else {}
            clearance[host] = ClearedBroker(host, broker, epochs.get(broker), samples, *cluster)
        return None

    def _hindrance(
        self, metadata: Metadata, stopping: set[int], states: Mapping[Partition, State], rules: Rules
    ) -> str | None:
        live, controller = metadata.broker_ids(), metadata.controller()
        if controller is None:
            return self.unless_stalled("Kafka to elect a controller")
        goes_last = self._is_last and len(self._hosts) == 1
        if controller in stopping and self._plan.is_controller_last and not goes_last:
            raise MigrationError(
                f"{self._hosts[controller]} has become the controller since the roll was planned. "
                "Run again: the new plan puts it last."
            )
        obstacles = rules.obstacles(states, stopping, live)
        if shared := [each for each in obstacles.get(Obstacle.SHARED, ()) if not each.is_moving]:
            raise MigrationError(
                f"Since the roll was planned, {some_of(list(self._hosts.values()))} have come to share "
                f"{counted(shared)}. Run again, to plan anew."
            )
        if missing := sorted(self._plan.expected - live):
            return self.unless_stalled(f"broker {some_of(missing)} to register again", len(states) + len(missing))
        return self.unless_stalled(described(obstacles), sum(map(len, obstacles.values()))) if obstacles else None

    def _await_isrs(self, metadata: Metadata) -> None:
        """Ends early if a broker has dropped out again."""
        rules, batch = self._plan.rules, set(self._hosts)
        lagging = self._store.partitions_of(batch, metadata)

        def behind(partitions: list[Partition]) -> list[Partition]:
            return [each for each, state in metadata.states(partitions).items() if rules.awaits(each, state, batch)]

        def awaited() -> str | None:
            lagging[:] = behind(lagging)
            # Polling a few keeps the load on ZooKeeper small, however many partitions lag.
            if poll(lambda: not behind(lagging[:_POLLED_PARTITIONS]), 2, clock=self._clock):
                del lagging[:_POLLED_PARTITIONS]
            if not lagging or self._unregistered(metadata):
                return None
            return self.unless_stalled(f"the batch to catch up on {counted(lagging)}", len(lagging))

        wait_for(awaited, self._timers, 0, self._clock)

    def _refuse_if_astray(self, metadata: Metadata) -> None:
        """Its config may be right, and its session still not where the restart was to take it."""
        if wanted := self._plan.through_servers:
            for broker, registration in metadata.registrations(self._hosts).items():
                if (server := opened_by(registration.session)) not in [number & 0xFF for number in wanted]:
                    raise MigrationError(
                        f"{self._hosts[broker]} has restarted, but registered through server {server}, which is none "
                        f"of {some_of(wanted)}. See where the names in its {CONNECT} lead from that host, and "
                        "whether its start takes that setting from elsewhere. The roll stops here."
                    )

    def _unregistered(self, metadata: Metadata) -> list[str]:
        registered = metadata.registrations(self._hosts)
        return [host for broker, host in self._hosts.items() if broker not in registered]


def _isr_samples(broker: int, states: Mapping[Partition, State]) -> dict[str, int]:
    """Of several topics, as the controller neglects one that is being deleted. An ISR keeps its last member."""
    shared = {each.topic: each.number for each, state in states.items() if broker in state.isr and len(state.isr) > 1}
    return dict(islice(shared.items(), _ISR_SAMPLES))
