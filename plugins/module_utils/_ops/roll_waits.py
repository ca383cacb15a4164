"""The waits around one batch: until it may stop, until it is gone, and until it is back."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, Callable, Mapping, NoReturn

from .._client.roll_metadata import Metadata
from .._client.session import Unavailable, connect
from .._host.waiting import SLICE_SECONDS, StillWaiting, poll
from .._model.endpoints import CONNECT, ConnectString
from .._model.errors import MigrationError
from .._model.partitions import MinIsr, Partition, State, counted
from .._model.roll_plan import imbalance
from .._model.roll_progress import progress_line
from .._model.roll_safety import Obstacle, Rules, described, witnesses
from .._model.roll_types import Clearance, Departure
from .._model.wording import some_of
from .._model.zxid import opened_by
from . import roll_departure
from .roll_store import Store

# How long a start may take before we first look at whether the process still lives.
_LEAST_PATIENCE_SECONDS = 10
# Kafka registers before it has finished starting. A broker not seen to rejoin an ISR is watched for this long.
_PROBATION_SECONDS = 5
_LEAST_SHUTDOWN_PATIENCE_SECONDS = 15
_SAMPLE = 100


@dataclass(frozen=True)
class Limits:
    stop_timeout: float
    start_timeout: float
    stall_timeout: float
    soak: float


class Batch:
    """One call's work. A wait that outlasts `SLICE_SECONDS` goes on in the next call, from `resume`."""

    metadata: Metadata

    def __init__(
        self, store: Store, plan_id: float, hosts: list[str], limits: Limits, resume: Mapping[str, Any]
    ) -> None:
        self._store = store
        self._progress = store.load(plan_id)
        self._plan = self._progress["plan"]
        if not any(set(hosts) == set(batch) for batch in self._plan["batches"]):
            raise MigrationError(f"The plan has no batch of {some_of(hosts)}. Run again, to plan anew.")
        self._index = next(n for n, batch in enumerate(self._plan["batches"]) if hosts[0] in batch)
        self._is_last = self._index == len(self._plan["batches"]) - 1
        self._hosts = {self._plan["ids"][host]: host for host in hosts}
        self._limits = limits
        self._resume = {"since": time.time(), "advanced_at": time.time(), **resume}
        self._slice_ends = time.time() + SLICE_SECONDS

    def run(self, step: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        address = ConnectString.parse(self._progress["zookeeper"])
        try:
            with connect(address.endpoints) as session:
                self.metadata = Metadata(session, address.chroot)
                session.sync()
                return step()
        except Unavailable as error:
            self._go_on_unless_stalled(f"an answer ({str(error).rstrip('.')})", None)

    def clear(self) -> dict[str, Any]:
        """Wait until every partition can spare this batch."""
        while True:
            began = self._progress["cleared_at"] = time.time()
            epochs = self._epochs()
            stopping = {broker for broker in epochs if self._hosts[broker] not in self._plan["adopted"]}
            states, hindrance, size = self._check(stopping)
            if not hindrance:
                break
            if time.time() > self._slice_ends:
                self._go_on_unless_stalled(hindrance, size)
            time.sleep(max(0.1, time.time() - began))
        departures = self._departures({broker: epochs[broker] for broker in stopping}, states)
        self._progress.update({"departures": departures, "started_at": 0})
        self._store.save(self._progress)
        plan = self._plan
        clearance = Clearance(
            hosts=list(self._hosts.values()),
            departures=departures,
            adopted=plan["adopted"],
            excused_down=plan["excused_down"],
            roll=plan["roll"],
            excused=plan["excused_brokers"] + plan["excused_topics"],
        )
        return {"clearance": clearance, "lines": [self._line()]}

    def gone(self, hosts: list[str]) -> dict[str, Any]:
        """Wait until the cluster has let go of one more of these, and return the departures that are still to come."""
        departures = {host: self._progress["departures"][host] for host in hosts}

        def departed() -> set[str]:
            return {host for host, each in departures.items() if roll_departure.has_left(each, self.metadata)}

        # Only its own host can see that a stop command has failed, so it is asked again, ever more seldom.
        since = self._resume["since"]
        look_again_at = since + max(_LEAST_SHUTDOWN_PATIENCE_SECONDS, since - self._progress["cleared_at"])
        left = poll(departed, SLICE_SECONDS)
        if not left and not (time.time() > look_again_at and self._is_shutting_down(departures)):
            self._go_on_unless_overdue(departures)
        return {"outcome": "stopping", "departures": {host: departures[host] for host in hosts if host not in left}}

    def back(self, setbacks: Mapping[str, str], *, look_ahead: bool = False) -> dict[str, Any]:
        """Wait for the batch to register and to catch up, then soak. Slow starters come back as late."""
        if "soak_ends" not in self._resume:
            if late := self._await_registration(setbacks) or self._await_isrs() or self._await_probation():
                return {"outcome": "late", "late": late}
            if setbacks:
                raise MigrationError(f"{_told(setbacks)} It is back in its ISRs, and the roll stops here.")
            self._refuse_if_astray()
            self._resume["soak_ends"] = time.time() + (0 if self._is_last else self._limits.soak)
        soak_ends = self._resume["soak_ends"]
        is_stopped = poll(self._store.stop_file.exists, min(SLICE_SECONDS, soak_ends - time.time()))
        if is_stopped or self._is_last:
            return {"outcome": "over", "lines": self._closing_lines(), "left": self._left()}
        if time.time() < soak_ends:
            self._go_on(f"{soak_ends - time.time():.0f} s more of soak time")
        return {"outcome": "done", "ahead": self._clear_next() if look_ahead else {}}

    def _clear_next(self) -> dict[str, Any]:
        """One try, which saves the next batch a call. Whatever hinders it, its own `clear` will say."""
        following = Batch(self._store, self._plan["id"], self._plan["batches"][self._index + 1], self._limits, {})
        following.metadata, following._slice_ends = self.metadata, 0
        try:
            return following.clear()
        except (StillWaiting, MigrationError):
            return {}

    def _check(self, stopping: set[int]) -> tuple[Mapping[Partition, State], str, int]:
        """Their partitions' states, what stands in the way if anything does, and how much of it there is."""
        if not stopping:
            return {}, "", 0
        partitions = self._partitions(stopping)
        in_files = {int(broker): value for broker, value in self._plan["min_isr_in_files"].items()}
        rules = self._rules(self.metadata.min_isr({each.topic for each in partitions}, in_files))
        states = self.metadata.states(partitions)
        return (states, *self._hindrance(stopping, states, rules))

    def _hindrance(self, stopping: set[int], states: Mapping[Partition, State], rules: Rules) -> tuple[str, int]:
        live, controller = self.metadata.broker_ids(), self.metadata.controller()
        if controller is None:
            return "Kafka to elect a controller", 1
        goes_last = self._is_last and len(self._hosts) == 1
        if controller in stopping and self._plan["is_controller_last"] and not goes_last:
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
        if missing := sorted(set(self._plan["expected"]) - live):
            return f"broker {some_of(missing)} to register again", len(states) + len(missing)
        return described(obstacles), sum(map(len, obstacles.values()))

    def _departures(self, epochs: Mapping[int, int], states: Mapping[Partition, State]) -> dict[str, Departure]:
        zookeeper, cluster_id = self._progress["zookeeper"], self.metadata.cluster_id()
        return {
            self._hosts[broker]: Departure(
                id=broker, epoch=epoch, witnesses=witnesses(broker, states), zookeeper=zookeeper, cluster_id=cluster_id
            )
            for broker, epoch in epochs.items()
        }

    def _await_registration(self, setbacks: Mapping[str, str]) -> list[str]:
        since = self._resume["since"]
        if not self._progress["started_at"]:
            self._progress["started_at"] = since
            self._store.save(self._progress)
        started_at = self._progress["started_at"]
        # Looking at the processes takes a task on each host, so do it only when a start is slower than usual.
        usual_ends = started_at + 1.5 * self._progress["longest_start"]
        patience_ends = max(usual_ends, since + max(_LEAST_PATIENCE_SECONDS, (since - started_at) / 2))
        poll(lambda: not self._unregistered(), min(patience_ends, self._slice_ends) - time.time(), 0.02)
        if not (late := self._unregistered()):
            if "fewest" not in self._resume:
                self._resume["advanced_at"] = time.time()
                self._progress["longest_start"] = max(self._progress["longest_start"], time.time() - started_at)
                self._store.save(self._progress)
            return []
        if since - started_at > self._limits.start_timeout:
            raise MigrationError(
                f"{_told(setbacks)} {some_of(late)} did not register within zk_migration_roll_start_timeout. "
                "It may be recovering its logs, so it was left running. Look, then run again.".strip()
            )
        if time.time() < min(patience_ends, started_at + self._limits.start_timeout):
            self._go_on(f"{some_of(late)} to register")
        return late

    def _await_isrs(self) -> list[str]:
        """Returns early with any broker that has dropped out again."""
        rules, batch = self._rules(MinIsr()), set(self._hosts)

        def behind(partitions: list[Partition]) -> list[Partition]:
            states = self.metadata.states(partitions)
            return [each for each, state in states.items() if rules.awaits(each, state, batch)]

        lagging = behind(self._partitions(batch))
        while lagging:
            if late := self._unregistered():
                return late
            if time.time() > self._slice_ends:
                self._go_on_unless_stalled(f"the batch to catch up on {counted(lagging)}", len(lagging))
            # Polling a sample keeps the load on ZooKeeper small, however many partitions lag.
            poll(lambda: not behind(lagging[:_SAMPLE]), min(2, self._slice_ends - time.time()))  # noqa: B023
            lagging = behind(lagging)
        return []

    def _await_probation(self) -> list[str]:
        departures = self._progress["departures"]
        has_rejoined = all(host in departures and departures[host]["witnesses"] for host in self._hosts.values())
        return [] if has_rejoined else poll(self._unregistered, _PROBATION_SECONDS)

    def _refuse_if_astray(self) -> None:
        """Its config may be right, and its session still not where the restart was to take it."""
        if wanted := self._plan["through_servers"]:
            for broker, registration in self.metadata.registrations(self._hosts).items():
                if (server := opened_by(registration.session)) not in [number & 0xFF for number in wanted]:
                    raise MigrationError(
                        f"{self._hosts[broker]} has restarted, but registered through server {server}, which is none "
                        f"of {some_of(wanted)}. See where the names in its {CONNECT} lead from that host, and "
                        "whether its start takes that setting from elsewhere. The roll stops here."
                    )

    def _left(self) -> list[str]:
        return [host for batch in self._plan["batches"][self._index + 1 :] for host in batch] + self._plan["left_over"]

    def _closing_lines(self) -> list[str]:
        self._store.stop_file.unlink(missing_ok=True)
        done, left = sum(map(len, self._plan["batches"][: self._index + 1])), len(self._left())
        verdict = f"Brokers restarted: {done}, in {time.time() - self._plan['id']:.0f} s."
        if left:
            verdict += f" The roll stopped early, as asked, with {left} left. Run again to go on."
        return [verdict, *imbalance(self.metadata.states(self.metadata.partitions(self.metadata.topics())))]

    def _partitions(self, brokers: set[int]) -> list[Partition]:
        return self._store.partitions_of(brokers, self.metadata, self._progress["zxid"])

    def _rules(self, min_isr: MinIsr) -> Rules:
        plan = self._plan
        return Rules(min_isr, set(plan["excused_ids"]), set(plan["excused_topics"]), set(plan["written_off"]))

    def _epochs(self) -> dict[int, int]:
        return {broker: each.epoch for broker, each in self.metadata.registrations(self._hosts).items()}

    def _unregistered(self) -> list[str]:
        epochs = self._epochs()
        return [host for broker, host in self._hosts.items() if broker not in epochs]

    def _line(self) -> str:
        return progress_line(self._plan, self._index, self._progress["cleared_at"], time.time())

    def _is_shutting_down(self, departures: Mapping[str, Departure]) -> bool:
        is_overdue = time.time() - self._progress["cleared_at"] > self._limits.stop_timeout
        return not is_overdue and any(roll_departure.is_registered(each, self.metadata) for each in departures.values())

    def _go_on_unless_overdue(self, departures: Mapping[str, Departure]) -> NoReturn:
        lingering = [host for host, each in departures.items() if roll_departure.is_registered(each, self.metadata)]
        if not lingering:
            self._go_on_unless_stalled(f"the controller to take {some_of(list(departures))} out of the ISRs", None)
        if time.time() - self._progress["cleared_at"] > self._limits.stop_timeout:
            raise MigrationError(
                f"{some_of(lingering)} did not stop within zk_migration_roll_stop_timeout, and was not "
                "killed. Look at its log, then run again."
            )
        self._resume["advanced_at"] = time.time()
        self._go_on(f"{some_of(lingering)} to shut down")

    def _go_on_unless_stalled(self, what: str, size: int | None) -> NoReturn:
        """A wait has no time limit as long as what it waits for keeps shrinking."""
        if size is not None and size < self._resume.get("fewest", size + 1):
            self._resume.update(fewest=size, advanced_at=time.time())
        elif time.time() - self._resume["advanced_at"] > self._limits.stall_timeout:
            raise MigrationError(
                f"The roll stopped at {some_of(list(self._hosts.values()))}, with no progress for "
                f"zk_migration_roll_stall_timeout while waiting for {what}. Mend or excuse that; run again."
            )
        self._go_on(what)

    def _go_on(self, what: str) -> NoReturn:
        raise StillWaiting(f"{self._line()} Waiting for {what}.", **self._resume)


def _told(setbacks: Mapping[str, str]) -> str:
    return " ".join(f"{host}: {setback}" for host, setback in setbacks.items())
