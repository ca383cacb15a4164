"""From one reading of the cluster to the batches of a roll, or to every reason for refusing it."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import AbstractSet, Iterator, Mapping

from . import roll_batches
from .errors import MigrationError
from .partitions import MinIsr, Partition, State, counted
from .roll_roster import Roster
from .roll_safety import Rules
from .roll_types import Plan, Request
from .wording import some_of


@dataclass(frozen=True)
class Cluster:
    id: str | None
    controller: int | None
    registered: Mapping[int, AbstractSet[str]]  # with their advertised hosts
    states: Mapping[Partition, State]
    min_isr: MinIsr


def make_plan(request: Request, cluster: Cluster, now: float) -> Plan:
    neighbours = roll_batches.neighbours_in(cluster.states)
    roster = Roster(request, cluster.registered, set(neighbours))
    recovering = list(dict.fromkeys([*roster.down, *roster.adopted]))
    refusals = [*roster.refusals(cluster.id), *_partition_refusals(request, cluster, roster)]
    if refusals:
        raise MigrationError("\n- ".join(["No broker was restarted, because:", *refusals]))

    hosts = {broker: host for host, broker in roster.ids.items()}
    cap = request["max_parallel"] or roll_batches.default_cap(len(roster.live | set(hosts)))
    # One that was told to stop may be on its way down, and holds up its neighbours until it is back.
    leaving = {roster.ids[host] for host in roster.pending if roster.reports[host]["was_told_to_stop"]}
    others = {roster.ids[host] for host in roster.pending} - leaving
    first = [recovering] if recovering else []
    first += [[hosts[broker] for broker in batch] for batch in roll_batches.packed(leaving, neighbours, cap)]
    ordered = roll_batches.in_order(others, neighbours, cap, cluster.controller)
    rest = [[hosts[broker] for broker in batch] for batch in ordered]
    rest, left_over = _limited(rest, request["max_brokers"], sum(map(len, first)))

    unsteady = leaving.union(roster.ids[host] for host in recovering)
    written_off = _written_off(set(request["excused_topics"]), cluster, roster.excused | unsteady)
    is_plain = not request["has_settings"] and request["hosts"] is None
    return Plan(
        id=now,
        batches=first + rest,
        left_over=left_over,
        ids=roster.ids,
        down=roster.down,
        adopted=roster.adopted,
        excused_down=[host for host in roster.down if _is_only_excused(roster, host)],
        is_controller_last=cluster.controller in roster.live - unsteady,
        expected=sorted(roster.live - roster.excused - unsteady),
        excused_ids=sorted(roster.excused),
        excused_brokers=request["excused_brokers"],
        excused_topics=request["excused_topics"],
        written_off=written_off,
        min_isr_in_files={str(broker): value for broker, value in cluster.min_isr.in_files.items()},
        through_servers=request["through_servers"],
        roll=(roster.roll or now) if is_plain else None,
        notes=list(_notes(request, cluster, roster, ordered, cap, written_off)),
    )


def _partition_refusals(request: Request, cluster: Cluster, roster: Roster) -> Iterator[str]:
    rules = Rules(cluster.min_isr, roster.excused, set(request["excused_topics"]))
    restarting = {roster.ids[host] for host in roster.pending}
    returning = {roster.ids[host] for host in roster.down}
    absent = roster.excused - roster.live - returning
    doomed = rules.doomed(cluster.states, restarting, absent)
    yield from doomed_refusal(doomed)
    offline = [
        partition
        for partition, state in cluster.states.items()
        if state.isr and state.leader not in roster.live and returning.isdisjoint(partition.replicas)
        if not (restarting.isdisjoint(partition.replicas) or partition.is_among(rules.excused_topics))
    ]
    offline = sorted(set(offline).difference(doomed))
    if offline:
        yield (
            f"Kafka has {counted(offline)} offline. "
            f"Bring them back, or accept that in zk_migration_excused_topics: {_topics(offline)}"
        )


def doomed_refusal(doomed: list[Partition]) -> Iterator[str]:
    if doomed:
        yield (
            f"A restart would take {counted(doomed)} offline or below min.insync.replicas. "
            f"Give them more live replicas, or accept that in zk_migration_excused_topics: {_topics(doomed)}"
        )


def _topics(partitions: list[Partition]) -> str:
    return ", ".join(sorted({partition.topic for partition in partitions}))


def _is_only_excused(roster: Roster, host: str) -> bool:
    return roster.ids[host] in roster.excused and not roster.reports[host]["is_interrupted"]


def _written_off(excused: set[str], cluster: Cluster, away: AbstractSet[int]) -> list[str]:
    """The excused partitions that are broken already, so that waiting for them might never end."""
    return [
        str(partition)
        for partition, state in cluster.states.items()
        if partition.is_among(excused)
        if partition.is_moving
        or (state.leader not in cluster.registered and state.leader not in away)
        or any(broker not in state.isr and broker not in away for broker in partition.replicas)
    ]


def _limited(batches: list[list[str]], most: int | None, taken: int) -> tuple[list[list[str]], list[str]]:
    """The batches that fit in this run, and the hosts that do not."""
    hosts = [host for batch in batches for host in batch]
    left_over = [] if most is None else hosts[max(0, most - taken) :]
    kept = ([host for host in batch if host not in left_over] for batch in batches)
    return list(filter(None, kept)), left_over


def _notes(
    request: Request, cluster: Cluster, roster: Roster, batches: list[list[int]], cap: int, written_off: list[str]
) -> Iterator[str]:
    if roster.roll:
        began = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(roster.roll))
        yield f"This finishes the roll that began at {began}."
    if roster.down:
        yield f"First to be brought back: {some_of(roster.down)}."
    # The canary and the controller go alone in any case.
    if cap > 1 and len(batches) > 3 and max(map(len, batches)) == 1:
        yield "The placement allows no parallelism: these brokers all share partitions with each other."
    if moving := [partition for partition in cluster.states if partition.is_moving]:
        yield f"Kafka is reassigning {counted(moving)}. Their brokers wait for that to end."
    if excused := [*request["excused_brokers"], *request["excused_topics"]]:
        yield f"Excused: {', '.join(excused)}."
    if written_off:
        yield (
            f"Excused and already out of sync, so not looked after: {some_of(written_off)}. They may go offline, and "
            "with unclean leader election may lose acknowledged messages."
        )
    if limits := sorted({roster.reports[host]["stop_limit"] or "" for host in roster.pending} - {""}):
        yield f"systemd kills a broker that takes over {some_of(limits)} to stop (TimeoutStopSec). The roll then halts."
    yield from imbalance(cluster.states)


def imbalance(states: Mapping[Partition, State]) -> Iterator[str]:
    if astray := sum(state.leader != partition.replicas[0] for partition, state in states.items()):
        yield (
            f"{astray} of {len(states)} partitions are not led by their preferred replica. "
            "That is left to Kafka (auto.leader.rebalance.enable)."
        )


def described(plan: Plan) -> list[str]:
    """The plan as an operator reads it."""
    batches = plan["batches"]
    if not batches:
        return ["No broker needs a restart."]
    lines = [f"Brokers to restart: {sum(map(len, batches))}. Batches: {len(batches)}."]
    lines += [f"  {number}. {', '.join(batch)}" for number, batch in enumerate(batches, start=1)]
    if plan["left_over"]:
        lines.append(f"Left for a later run: {some_of(plan['left_over'])}.")
    return lines + plan["notes"]
