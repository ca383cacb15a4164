"""From one reading of the cluster to the batches of a roll, or to every reason against it, and how that reads."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import AbstractSet, Iterator, Mapping, Sequence

from .._core.errors import refuse_for, some_of
from .._core.facts import Facts
from .._host.waiting import duration
from .._kafka.health import Rules, doomed_refusal, topics_of
from .._kafka.partitions import Cluster, Excuses, MinIsr, Partition, State, counted
from .batches import default_cap, ignoring_racks, in_order, neighbours_in, packed
from .roster import Roster
from .types import Request


class Plan(Facts):
    def __init__(self, request: Request, cluster: Cluster, now: float) -> None:
        neighbours, settings = neighbours_in(cluster.states), request.settings
        roster = Roster(request, cluster.registered, set(neighbours))
        rules = Rules(cluster.min_isr, roster.excused, settings.excuses.topics)
        refusals = [*roster.refusals(cluster.id), *_partition_refusals(rules, cluster, roster)]
        refuse_for(refusals, "No broker was restarted, because:")

        hosts = {broker: host for host, broker in roster.ids.items()}
        cap = settings.roll_max_parallel or default_cap(len(roster.live | set(hosts)))
        recovering = list(dict.fromkeys(roster.ids[host] for host in (*roster.down, *roster.already_restarted)))
        # One that was told to stop may be on its way down, and holds up its neighbours until it is back.
        leaving = {roster.ids[host] for host in roster.pending if roster.reports[host].was_told_to_stop}
        unsteady = leaving.union(recovering)
        steady = {roster.ids[host] for host in roster.pending} - leaving
        ordered = in_order(steady, neighbours, cap, cluster.controller)
        batches = [
            [hosts[broker] for broker in each] for each in (recovering, *packed(leaving, neighbours, cap), *ordered)
        ]
        # Interrupted restarts are finished even beyond the limit.
        most = max(settings.roll_max_brokers or len(hosts), len(unsteady))

        self.id, self.zxid = now, cluster.zxid
        self.zookeeper, self.state_dir = request.zookeeper, request.state_dir
        self.ids = roster.ids
        self.left_over = [host for batch in batches for host in batch][most:]
        self.batches = list(filter(None, ([host for host in batch if host not in self.left_over] for batch in batches)))
        self.already_restarted = roster.already_restarted  # and only to be waited for
        self.excused_down = [host for host in roster.down if self.ids[host] in roster.excused]
        self.is_controller_last = cluster.controller in roster.live - unsteady
        self.expected = roster.live - roster.excused - unsteady  # must be registered before any other stops
        ignored = _ignored_partitions(settings.excuses.topics, cluster, roster.excused | unsteady)
        self.rules = replace(rules, min_isr=MinIsr(in_files=cluster.min_isr.in_files), ignored_partitions=set(ignored))
        # The ZooKeeper servers, one of which must open each restarted broker's session.
        self.through_servers = request.move.through_servers if request.move else []
        self.roll = (roster.roll or now) if request.is_plain else None  # when the first run of a plain roll began
        self.lines = ["No broker needs a restart."]
        if self.batches:
            # The canary and the controller go alone in any case.
            is_serial = cap > 1 and len(ordered) > 3 and max(map(len, ordered)) == 1
            self.lines = [*self._described(is_serial=is_serial), *_notes(settings.excuses, cluster, roster, ignored)]
            self.lines += _rack_advice(cluster, steady, cap, len(ordered))

    def _described(self, *, is_serial: bool) -> Iterator[str]:
        yield f"Brokers to restart: {sum(map(len, self.batches))}. Batches: {len(self.batches)}."
        yield from (f"  {number}. {', '.join(batch)}" for number, batch in enumerate(self.batches, start=1))
        if self.left_over:
            yield f"Left for a later run: {some_of(self.left_over)}."
        if is_serial:
            yield "The placement allows no parallelism: these brokers all share partitions with each other."


def _partition_refusals(rules: Rules, cluster: Cluster, roster: Roster) -> Iterator[str]:
    restarting = {roster.ids[host] for host in roster.pending}
    returning = {roster.ids[host] for host in roster.down}
    absent = roster.excused - roster.live - returning
    doomed = rules.doomed(cluster.states, restarting, absent)
    yield from doomed_refusal(doomed)
    offline = [
        partition
        for partition, state in cluster.states.items()
        if state.isr and state.is_offline(roster.live) and returning.isdisjoint(partition.replicas)
        if not (restarting.isdisjoint(partition.replicas) or partition.is_among(rules.excused_topics))
    ]
    if offline := sorted(set(offline).difference(doomed)):
        yield (
            f"Kafka has {counted(offline)} offline. "
            f"Bring them back, or accept that in zk_migration_excused_topics: {topics_of(offline)}"
        )


def _ignored_partitions(excused: set[str], cluster: Cluster, away: AbstractSet[int]) -> list[str]:
    """The excused partitions that are broken already, so that waiting for them might never end."""
    live = {*cluster.registered, *away}
    return [
        str(partition)
        for partition, state in cluster.states.items()
        if partition.is_among(excused)
        if partition.is_moving
        or state.is_offline(live)
        or not state.in_sync(live).union(away).issuperset(partition.replicas)
    ]


def _notes(excuses: Excuses, cluster: Cluster, roster: Roster, ignored: list[str]) -> Iterator[str]:
    if roster.roll:
        yield f"This finishes the roll that began at {time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime(roster.roll))}."
    if roster.down:
        yield f"First to be brought back: {some_of(roster.down)}."
    if moving := [partition for partition in cluster.states if partition.is_moving]:
        yield f"Kafka is reassigning {counted(moving)}. Their brokers wait for that to end."
    if excuses.listed:
        yield f"Excused: {', '.join(excuses.listed)}."
    if ignored:
        yield (
            f"Excused and already out of sync, so not looked after: {some_of(ignored)}. They may go offline, and "
            "with unclean leader election may lose acknowledged messages."
        )
    if limits := sorted({roster.reports[host].stop_limit or "" for host in roster.pending} - {""}):
        yield f"systemd kills a broker that takes over {some_of(limits)} to stop (TimeoutStopSec). The roll then halts."
    yield from imbalance(cluster.states)


def _rack_advice(cluster: Cluster, brokers: AbstractSet[int], cap: int, batches: int) -> Iterator[str]:
    if cap > 1 and (astray := ignoring_racks(cluster.states, cluster.racks)):
        neighbours = neighbours_in(each for each in cluster.states if each not in astray)
        if (fewer := len(in_order(brokers, neighbours, cap, cluster.controller))) < batches:
            yield (
                f"Kafka has {counted(sorted(astray))} with two replicas in one rack, in the topics "
                f"{some_of(sorted({each.topic for each in astray}))}. With those replicas reassigned to different "
                f"racks, the roll would take about {fewer} batches instead of {batches}."
            )


def imbalance(states: Mapping[Partition, State]) -> Iterator[str]:
    if astray := sum(state.leader != partition.replicas[0] for partition, state in states.items()):
        yield (
            f"{astray} of {len(states)} partitions are not led by their preferred replica. "
            "That is left to Kafka (auto.leader.rebalance.enable)."
        )


def progress_line(batches: Sequence[Sequence[str]], index: int, seconds_before: float, seconds_in_flight: float) -> str:
    """For the time when the batch with this index is in flight."""
    done, left = sum(map(len, batches[:index])), sum(map(len, batches[index + 1 :]))
    line = f"{done} done, {len(batches[index])} in flight ({some_of(batches[index])}), {left} left"
    if index:
        usual = seconds_before / index
        line += f", about {duration(usual * (len(batches) - index) - min(usual, seconds_in_flight))} to go"
    return line + "."
