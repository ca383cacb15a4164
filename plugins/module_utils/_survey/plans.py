"""What the survey tells the rehearsal, the roll and the cutover, which cannot ask it."""

from __future__ import annotations

from .._core.errors import some_of
from .._core.zxid import to_hex
from .._cutover import order, timing
from .._cutover.plan import Cutover, CutoverPlan, Registrations
from .._rehearsal.plan import RehearsalPlan
from .._roll.types import Move
from .._zookeeper.ensemble import for_reading
from .situation import Situation


def for_roll(situation: Situation, goal: str) -> Move:
    hosts, source, back = situation.hosts, situation.cluster.source, goal == "rollback"
    wanted = situation.broker_settings.on_source if back and hosts.topology else situation.broker_settings.on_dest
    # A rollback must work with the dests down. Any other roll spares the source.
    is_on_source = back and not hosts.is_promoted
    members = map(str, for_reading(source.serving if source else {}))
    return Move(
        settings={name: wanted(name) for name in hosts.brokers},
        revert=back,
        hosts=situation.brokers_to_return if back else situation.brokers_to_move,
        through_servers=source.ids if back and source else hosts.dest_ids,
        zookeeper=",".join(members) + hosts.chroot if is_on_source else str(hosts.dest_connect),
        probe=min(hosts.dests),
    )


def for_rehearsal(situation: Situation) -> RehearsalPlan:
    hosts, source = situation.hosts, situation.cluster.source
    return RehearsalPlan(
        number=hosts.rehearsal.number + 1 if hosts.rehearsal else 1,
        dest_servers=situation.dest_servers,
        source_hosts=source.hosts if source else [],
        source_ports=source.ports if source else [],
        # Twice a cutover's, as a wrong verdict costs more here than a late one.
        patience_seconds=2 * timing.start_patience(situation.restart_seconds or 0),
        is_due=situation.is_rehearsal_due,
        clients=_clients_of_dests(situation),
    )


def for_cutover(situation: Situation) -> Cutover:
    hosts = situation.hosts
    fenced = hosts.dests if hosts.needs_fence else {}
    if hosts.is_promoted:
        plan = _promoted_plan(situation)
    else:
        plan = _plan_without_source(situation) if situation.is_without_source else _next_plan(situation)
    return Cutover(
        ensembles=situation.ensembles,
        plan=plan,
        is_promoted=hosts.is_promoted,
        is_without_source=situation.is_without_source,
        to_fence={name: [dest.quorum_port, dest.election_port] for name, dest in fenced.items()},
        cut=hosts.cut,
    )


def _clients_of_dests(situation: Situation) -> list[str]:
    if situation.hosts.is_promoted:
        return ["dest: It has been promoted, so there is nothing left to rehearse."]
    if moved := situation.brokers_to_return:
        return [f"{some_of(moved)}: It has moved to the dests. The migration goes on without a rehearsal."]
    fix = "It uses an observer. Point it at the source, or stop it, until the rehearsal is over."
    sessions = situation.cluster.dest_sessions.items()
    return [f"session {to_hex(session)} from {each['address']}: {fix}" for session, each in sessions]


def _promoted_plan(situation: Situation) -> CutoverPlan | None:
    """The first release fenced the brokers' names for the source too, which may lead to the dest by now."""
    hosts, source = situation.hosts, situation.cluster.source
    if not hosts.latest_attempt or not (plan := hosts.latest_attempt["plan"]) or not hosts.source_connect:
        return None
    members = {*(source.hosts if source else ()), *(each.host for each in hosts.source_endpoints)}
    aliases = {endpoint.host for endpoint in hosts.source_connect.endpoints} - members
    source_hosts = [host for host in plan["source_hosts"] if host not in aliases]
    return {**plan, "source_hosts": source_hosts, "source_is_lost": hosts.may_lack_source}


def _next_plan(situation: Situation) -> CutoverPlan | None:
    hosts, source, kafka = situation.hosts, situation.cluster.source, situation.cluster.kafka
    if not (source and kafka and situation.joins and situation.undo_timer and situation.restart_seconds):
        return None
    causes = {number: cause for attempt in hosts.attempts.values() for number, cause in attempt["causes"].items()}
    # A dest that has just joined again has logged less than the others.
    write_ages = max((dest.write_ages for dest in hosts.dests.values()), key=len)
    chosen = order.choose(hosts.next_attempt, causes, write_ages, situation.restart_seconds)
    return CutoverPlan(
        attempt=hosts.next_attempt,
        dest_servers=situation.dest_servers,
        source_hosts=source.hosts,
        source_ports=source.ports,
        timer_seconds=round(situation.undo_timer, 2),
        expiry_seconds=round(timing.expiry_seconds(situation.granted_session_ms), 2),
        patience_seconds=timing.start_patience(situation.restart_seconds),
        registrations=kafka.registrations,
        source_is_lost=False,
        chroot=hosts.chroot,
        standby_size=len(situation.dest_servers) // 2 + 1 if chosen.has_standby else 0,
        reason=chosen.reason,
    )


def _plan_without_source(situation: Situation) -> CutoverPlan:
    """From what phase 1 journalled. An undo has no deadline, as no source is left to expire a session."""
    hosts = situation.hosts
    observing = [dest.joined["observing"] for dest in hosts.dests.values() if dest.joined]
    voters = [voter for each in observing for voter in each["source_servers"]]
    quorum_ports = (port for voter in voters for port in (voter["quorum_port"], voter["election_port"]))
    return CutoverPlan(
        attempt=hosts.next_attempt,
        dest_servers=[each["server"] for each in observing],
        source_hosts=sorted({*(voter["host"] for voter in voters), *(each.host for each in hosts.source_endpoints)}),
        source_ports=sorted({*quorum_ports, *(each.port for each in hosts.source_endpoints)}),
        timer_seconds=timing.LONGEST_TIMER_SECONDS,
        expiry_seconds=None,
        patience_seconds=timing.start_patience(situation.restart_seconds or 0),
        registrations=Registrations(brokers={}, controller_epoch=None),
        source_is_lost=True,
        chroot=hosts.chroot,
        standby_size=0,
        reason="none of them serves without the source",
    )
