"""Findings until the promotion."""

from __future__ import annotations

from typing import Iterator

from .._core.endpoints import AUTHORIZER_URL, ConnectString
from .._core.errors import some_of
from .._core.zxid import epoch_of, to_hex
from .._cutover import timing
from . import checks_fitness
from .findings import EVERYTHING, IF_SOURCE_IS_LOST, PHASES, REHEARSED, RESTORE, RETURNS, Finding
from .situation import Situation

_MOVING = ("preflight", "phase2", "phase3")
_EXCUSE = "or name it in zk_migration_excused_brokers"
# Transactions by which a dest may trail the source in one glance at both.
_LAG_LIMIT = 1000


def findings(situation: Situation) -> Iterator[Finding]:
    # A dest that is in the middle of a rehearsal would fail the checks of an observer, and only confuse.
    is_rehearsing = situation.hosts.rehearsal and situation.hosts.rehearsal.is_open
    of_observers = () if is_rehearsing else (_dests, checks_fitness.findings, _undo)
    for check in (of_reach, _source, _rehearsal, *of_observers, _brokers, _sessions, _writers, of_agents):
        yield from check(situation)


def of_reach(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    if hosts.is_unsettled:
        yield Finding(
            "dest",
            "A cutover is open, and Kafka may be without ZooKeeper. Run --tags phase3 or --tags rollback, "
            "which settle it once most of the dests can be reached.",
            EVERYTHING,
        )
    for name, problem in hosts.closed_ports.items():
        if not hosts.is_excused(name):
            yield Finding(name, problem, ("preflight", "phase1", "rehearse", "phase2"))
    for name, problem in hosts.unread_dests.items():
        # Any one dest that we have journalled on can tell that no promotion has begun.
        yield Finding(name, problem, (*PHASES, REHEARSED, RESTORE) if hosts.topology else EVERYTHING)
    for name, problem in hosts.unread_brokers.items():
        if not hosts.is_excused(name):
            text = f"{problem} If it is to stay behind, name it in zk_migration_excused_brokers."
            yield Finding(name, text, (*_MOVING, *RETURNS) if hosts.brokers else EVERYTHING)


def _source(situation: Situation) -> Iterator[Finding]:
    cluster = situation.cluster
    if problem := cluster.source_problem or cluster.kafka_problem:
        is_stranded = cluster.is_source_down and situation.brokers_to_return
        yield Finding("source", f"{problem} {IF_SOURCE_IS_LOST}" if is_stranded else problem, EVERYTHING)
    if situation.hosts.settings.source_is_lost and situation.hosts.topology and situation.hosts.brokers:
        yield Finding("source", "It has a server that answers. Unset zk_migration_source_is_lost.", ("phase3",))
    if situation.is_sealed:
        text = "Its copy of this cluster is sealed: the cluster has already moved. Check the inventory."
        yield Finding("source", text, EVERYTHING)
    if kafka := cluster.kafka:
        if kafka.in_kraft_migration:
            text = (
                "It is migrating to KRaft. Finish or revert that first. If it has been reverted, and its KRaft "
                f"controllers are gone, delete the znode {situation.hosts.chroot}/migration."
            )
            yield Finding("Kafka", text, PHASES)
        yield from (Finding("Kafka", text, ("phase3",)) for text in kafka.unhealthy)
        yield from (Finding("Kafka", text, ("preflight", "phase1")) for text in kafka.unrollable)
    for way in cluster.lead_to_dest:
        text = "The brokers knew the source by this name, which now leads to the dest. Point it at the source again."
        yield Finding(str(way), text, ("rollback",))


def _rehearsal(situation: Situation) -> Iterator[Finding]:
    for name, dest in situation.hosts.dests.items():
        if dest.rehearsal and dest.rehearsal.is_open:
            text = "A rehearsal is open. Kafka is not affected. Run --tags phase1 or --tags rollback, which end it."
            yield Finding(name, text, (*PHASES, REHEARSED, RESTORE))
    if (newest := situation.hosts.rehearsal) and situation.is_rehearsal_due:
        for name, cause in newest.verdict["causes"].items():
            yield Finding(name, f"The rehearsal failed here. {cause}", (REHEARSED,))


def _dests(situation: Situation) -> Iterator[Finding]:
    hosts, source = situation.hosts, situation.cluster.source
    if (count := len(hosts.dests) + len(hosts.unread_dests)) not in (3, 5):
        yield Finding("inventory", f"It has {count} dest hosts. Give it three or five.", PHASES)
    if hosts.has_begun and not hosts.is_unsettled:
        for name, reason in situation.dests_to_join.items():
            yield Finding(name, f"{reason} Run --tags phase1.", ("rehearse", REHEARSED, "phase2", "phase3"))
    for name, dest in hosts.dests.items():
        if dest.in_use:
            yield Finding(name, dest.in_use, PHASES)
        if problem := dest.logs.problem:
            fix = "For a damaged log, stop ZooKeeper there, move version-2 aside, and run --tags phase1."
            yield Finding(name, f"{problem} {fix}", ("phase3",))
        if not dest.logs_transactions:
            text = "With observer.syncEnabled=false it keeps no log. Take that out of its JVM flags or its config."
            yield Finding(name, f"{text} Then restart it.", PHASES)
        ran_ahead = source and dest.accepted_epoch > epoch_of(source.zxid)
        is_voter = dest.mode in ("leader", "follower")
        if dest.drift and (ran_ahead or is_voter) and situation.brokers_to_return and not hosts.is_unsettled:
            yield Finding(
                name,
                "Something else has made it a voter while brokers point at it, so the two ensembles may have "
                "diverged. See 'A dest was promoted by another tool' in docs/runbook.md.",
                EVERYTHING,
            )
        seen = situation.cluster.dests_serving.get(dest.endpoint)
        if source and seen and seen["mode"] == "observer" and source.zxid - seen["zxid"] > _LAG_LIMIT:
            yield Finding(name, "It lags behind the source. Check its disk and its network.", ("phase3",))


def _undo(situation: Situation) -> Iterator[Finding]:
    restart, shortest = situation.restart_seconds, situation.shortest_session_ms
    if restart is None or shortest is None:
        return
    needed = timing.needed_session_timeout_ms(restart)
    if situation.lengthened_session_ms:
        yield Finding(
            "dest",
            f"So that an undo fits, it lengthens sessions from {shortest / 1000:g} s to {needed / 1000:g} s until the "
            "promotion. Until then a dead broker is noticed that much later.",
        )
    elif shortest < needed:
        yield Finding(
            "dest",
            f"An observer takes {restart:g} s to restart, so an undo needs sessions of {needed / 1000:g} s. Raise "
            f"zk_migration_max_session_timeout_ms to {needed}; a dead broker is then noticed that much later.",
            PHASES,
        )
    if situation.undo_timer is not None and situation.undo_timer < timing.SHORTEST_TIMER_SECONDS:
        text = f"A broker's session is too short for an undo. Give it zookeeper.session.timeout.ms={needed}."
        yield Finding("Kafka", text, ("phase3",))


def _brokers(situation: Situation) -> Iterator[Finding]:
    hosts, kafka = situation.hosts, situation.cluster.kafka
    for name, broker in hosts.brokers.items():
        chroot = ConnectString.parse(broker.connect).chroot
        is_foreign = kafka and broker.cluster_id not in (None, kafka.cluster_id)
        if hosts.source_connect and (chroot != hosts.chroot or is_foreign):
            yield Finding(name, "Its chroot or cluster id is another cluster's. Take it out of the inventory.", PHASES)
        for key in sorted(set(situation.broker_settings.left_on_source(name)) - {AUTHORIZER_URL}):
            yield Finding(
                name,
                f"Its {key} points at Kafka's znodes on the source, which stop changing in phase 3. Take that setting "
                "out, or have it use the dest once phase 1 is done.",
                ("preflight", "phase2", "phase3"),
            )
        overridden = [key for key in broker.overridden if key in situation.broker_settings.on_dest(name)]
        if overridden and not broker.has_edit_tasks:
            yield Finding(
                name,
                f"It gets {' and '.join(overridden)} from --override, which we cannot edit. Move that into its config "
                "file, or change it in zk_migration_roll_edit_tasks.",
                (*PHASES, "rollback") if situation.brokers_to_return else PHASES,
            )
        if broker.journalled_connect not in (None, broker.connect):
            yield Finding(name, "Something else has changed zookeeper.connect since we set it. Stop that tool.")
        if broker.is_interrupted:
            yield Finding(name, "Its restart was interrupted. Run --tags phase2, or rollback.", ("phase3",))
        elif kafka and not situation.session_of(name) and not hosts.is_excused(name):
            yield Finding(name, f"It is not registered in ZooKeeper. Start it, {_EXCUSE}.", ("preflight", "phase3"))
    if situation.brokers_to_return:
        for name in filter(situation.session_of, situation.brokers_to_move):
            is_on_dest = situation.has_session_from_dest(name)
            cause = situation.broker_settings.why_not_moved(name) if is_on_dest else "It is on the source"
            yield Finding(name, f"{cause}. Run --tags phase2.", ("phase3",))


def _sessions(situation: Situation) -> Iterator[Finding]:
    hosts, connected = situation.hosts, situation.cluster.dest_sessions
    names = {broker.id: name for name, broker in hosts.brokers.items()}
    for broker_id, session in situation.sessions.items():
        where = names.get(broker_id, f"broker {broker_id}")
        if broker_id not in names and not (situation.is_from_dest(session) and broker_id in hosts.excused_ids):
            text = "It is registered, and we could not survey its host. Add that to the inventory, or stop it."
            yield Finding(where, text, ("phase3",) if broker_id in hosts.excused_ids else _MOVING)
        elif situation.is_from_dest(session) and session not in connected:
            yield Finding(where, "Its session is connected to no dest. See whether it still runs.", ("phase3",))
    if not situation.brokers_to_return:
        for session, connection in connected.items():
            text = "It uses an observer, which a rollback would stop. Point it at the source."
            yield Finding(f"session {to_hex(session)} from {connection['address']}", text, (RESTORE,))


def _writers(situation: Situation) -> Iterator[Finding]:
    kafka, stopped = situation.cluster.kafka, situation.hosts.stopped_writers
    registered = [czxid for czxid, _ in kafka.registrations["brokers"].values()] if kafka else []
    for writer in situation.source_writers:
        session, path = writer.session, writer.last_path
        connection = situation.cluster.source_sessions.get(session)
        where = f"session {to_hex(session)}" + (f" from {connection['address']}" if connection else "")
        is_late = not situation.brokers_to_move and writer.last_zxid > max(registered, default=0)
        text = f"It wrote {path} through the source, and {'has ended' if writer.closed else 'is still open'}."
        if connection:
            yield Finding(where, f"{text} Point that client at the dest, or stop it.", ("phase3",))
        elif session in stopped or (writer.closed and not is_late):
            yield Finding(where, f"It wrote {path} through the source. Make sure that its next run uses the dest.")
        elif writer.closed:
            yield Finding(where, f"{text} Point that client at the dest, then {_acknowledge(session)}.", ("phase3",))
        else:
            fix = f"The end of a local session is in no log, so if this finding stays, {_acknowledge(session)}."
            yield Finding(where, f"{text} Point that client at the dest, or stop it. {fix}", ("phase3",))
    unread = kafka.unread_writes if kafka else {}
    if unread and (newest := max(unread.values())) not in stopped:
        yield Finding(
            "Kafka",
            f"A client that is no broker wrote {some_of(sorted(unread))}, in logs that were purged before any run had "
            f"read them. Make sure that it uses the dest, then {_acknowledge(newest)}.",
            ("phase3",),
        )


def _acknowledge(session: int) -> str:
    return f"set zk_migration_stopped_writers={to_hex(session)}, beside any others"


def of_agents(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    fix = "Pause it, or give it each phase's settings and set zk_migration_agents_acknowledged=true."
    if not hosts.settings.agents_acknowledged:
        for role in (hosts.dests, hosts.brokers):
            for name, agent in ((name, agent) for name, facts in role.items() for agent in facts.agents):
                yield Finding(name, f"{agent} is active, and could put the old config back. {fix}", PHASES)
