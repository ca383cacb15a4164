"""What the source and the dest tell a broker's host, which can reach both at every stage."""

from __future__ import annotations

import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Callable, ContextManager, Iterator, Mapping, Sequence

from .._core.endpoints import CONNECT, ConnectString, Endpoint
from .._core.errors import MigrationError, or_problem
from .._core.facts import Facts
from .._core.zxid import opened_by
from .._cutover import seal
from .._cutover.plan import Registrations
from .._cutover.timing import ELECTION_SECONDS
from .._host import network
from .._host.waiting import poll
from .._kafka import outside_writes
from .._kafka.health import Rules, doomed_refusal, health_problems
from .._kafka.metadata import KraftMigration, Metadata, metadata_at
from .._kafka.partitions import MinIsr
from .._roll.report import min_isr_in_files
from .._zookeeper import access, bulk, four_letters
from .._zookeeper.ensemble import Connection, Serving, for_reading, serving
from .._zookeeper.session import SOURCES_REST, Session, Unavailable, connect
from .brokers import BrokerSettings
from .findings import PHASES
from .hosts import Hosts
from .source import SourceFacts

# A broker tries the next server within about two seconds of losing one.
_RECONNECT_SECONDS = 5


class ClusterFacts(Facts):
    source: SourceFacts | None = None
    source_problem: str | None = None
    is_source_down = False  # none of the servers that phase 1 found serves at all
    kafka: KafkaFacts | None = None
    kafka_problem: str | None = None
    data_bytes: int | None = None  # in the source's whole tree, where it tells

    def __init__(self, hosts: Hosts, goal: str) -> None:
        """With no broker that names the source it asks nothing, and so can be made on the controller."""
        self.access_problems: list[str] = []
        self.dests_serving: dict[Endpoint, Serving | None] = {}
        self.dest_sessions: dict[int, Connection] = {}
        self.source_sessions: dict[int, Connection] = {}
        self.lead_to_dest: list[Endpoint] = []  # of the servers that a rollback would give the brokers
        if not hosts.brokers:
            self.source_problem = "It can be found only from a broker's host, and none could be surveyed."
        elif not hosts.way_to_source:
            self.source_problem = "The brokers already use the dest hosts. Put the new ensemble's hosts in that group."
        else:
            self._ask(hosts, hosts.way_to_source, goal)

    def _ask(self, hosts: Hosts, way_to_source: ConnectString, goal: str) -> None:
        self.source_problem = or_problem(lambda: self._find_source(hosts, way_to_source))
        if not self.source and hosts.source_endpoints:
            self.is_source_down = or_problem(lambda: _is_any_serving(hosts)) is False
        try:
            self.dests_serving = four_letters.srvr_all(hosts.dest_endpoints)
        except MigrationError as error:
            self.access_problems.append(str(error))
        of_source = self.source.serving if self.source else {}
        dests, source = serving(self.dests_serving), serving(of_source)
        in_charge = self.dests_serving if hosts.is_promoted else of_source
        self.kafka_problem = or_problem(lambda: self._read_kafka(hosts, in_charge, goal))
        owners = [owner for _, owner in self.kafka.registrations["brokers"].values()] if self.kafka else []
        expected = {owner for owner in owners if opened_by(owner) in hosts.dest_ids}

        def have_all_arrived() -> bool:
            self.dest_sessions = _sessions(dests)
            return not dests or expected <= self.dest_sessions.keys()

        if hosts.dest_ids:
            poll(have_all_arrived, _RECONNECT_SECONDS, interval=0.1)
            self.source_sessions = {} if hosts.is_promoted else _sessions(source)
        if hosts.dest_ids and goal == "rollback":
            ways = filter(four_letters.srvr, BrokerSettings(hosts, None).ways_back())
            self.lead_to_dest = [way for way in ways if or_problem(partial(_log_in, way)) in hosts.dest_ids]

    def _find_source(self, hosts: Hosts, named: ConnectString) -> None:
        """An election takes a moment, and is no reason to fail a run."""
        deadline = time.monotonic() + (0 if hosts.is_promoted and hosts.may_lack_source else ELECTION_SECONDS)
        while not self.source:
            try:
                self.source = SourceFacts(named, hosts.source_endpoints, hosts.source_lines, hosts.dest_ids)
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)

    def _read_kafka(self, hosts: Hosts, answers: Mapping[Endpoint, Serving | None], goal: str) -> None:
        if not (in_charge := serving(answers)):
            raise MigrationError("None of its servers is serving. Start them, or see their logs.")
        with connect(for_reading(answers), rest=0 if hosts.is_promoted else SOURCES_REST) as session:
            session.sync()
            metadata = Metadata(session, hosts.chroot)
            self.kafka = KafkaFacts(metadata, partial(self._for_large_reads, metadata, hosts), hosts, goal)
            if goal in PHASES and not hosts.is_promoted:
                # Whatever would keep a later phase from reading Kafka's secrets, from logging in, or from sealing.
                checks: list[Callable[[], object]] = [partial(_read_secrets, session, hosts.chroot)]
                checks += [partial(_log_in, dest) for dest in serving(self.dests_serving) if access.current().sasl_user]
                checks += [partial(seal.try_out, session, in_charge, hosts.chroot)] * hosts.settings.seal
                self.access_problems += [each for each in map(or_problem, checks) if isinstance(each, str)]
                # With Prometheus metrics it comes as 1.2E7.
                size = four_letters.mntr(in_charge[0]).get("approximate_data_size", "null")
                self.data_bytes = None if size == "null" else int(float(size))

    @contextmanager
    def _for_large_reads(self, metadata: Metadata, hosts: Hosts) -> Iterator[Metadata]:
        """A source before 3.6 would get a request for each znode, so the observers stand in once they can."""
        bulk.try_out(metadata.session)
        observers = [each.endpoint for each in hosts.dests.values() if each.joined and each.mode == "observer"]
        if metadata.session.reads_in_bulk or not observers or len(observers) < len(hosts.dests):
            yield metadata
        else:
            with metadata_at(str(ConnectString(tuple(observers), hosts.chroot))) as copy:
                yield copy


class KafkaFacts(Facts):
    def __init__(
        self, metadata: Metadata, for_large_reads: Callable[[], ContextManager[Metadata]], hosts: Hosts, goal: str
    ) -> None:
        cluster_id, controller_epoch = metadata.cluster_id(), metadata.controller_epoch()
        if cluster_id is None or controller_epoch is None:
            raise MigrationError(
                f"It holds no Kafka cluster under {hosts.chroot or '/'}. Check the brokers' {CONNECT}."
            )
        registered, in_files = metadata.registrations(), min_isr_in_files(hosts.brokers.values())
        brokers = {str(broker): [each.epoch, each.session] for broker, each in registered.items()}
        rules = Rules(MinIsr(), hosts.excused_ids, hosts.settings.excuses.topics)
        self.cluster_id = cluster_id
        self.registrations = Registrations(brokers=brokers, controller_epoch=controller_epoch)
        self.in_kraft_migration = metadata.kraft_migration() is not KraftMigration.NONE
        self.unhealthy: list[str] = []
        self.unrollable: list[str] = []  # what phase 2 would refuse, however long it waited
        self.unread_writes: dict[str, int] = {}  # the zxids of outside clients' writes in logs that no run has read
        is_before_the_roll = goal in ("preflight", "phase1") and not any(map(hosts.names_a_dest, hosts.brokers))
        if hosts.is_promoted or not (goal == "phase3" or is_before_the_roll or hosts.unread_zxids):
            return
        with for_large_reads() as large:
            if goal == "phase3":
                self.unhealthy += health_problems(large.cluster(in_files)[0], rules)
            if is_before_the_roll:
                topics, absent = large.topics(), hosts.excused_ids - registered.keys()
                rules = replace(rules, min_isr=large.min_isr(topics, in_files))
                self.unrollable += doomed_refusal(rules.doomed(large.partitions(topics), in_files.keys(), absent))
            self.unread_writes = outside_writes.within(large, hosts.unread_zxids)


def _is_any_serving(hosts: Hosts) -> bool:
    """Of the source's servers, by their own names. One that has been pointed at a dest does not count."""
    dests = set(network.addresses_of(hosts.dest_endpoints))
    own = [each for each in hosts.source_endpoints if dests.isdisjoint(network.addresses_of([each]))]
    return any(four_letters.srvr_all(own).values())


def _read_secrets(source: Session, chroot: str) -> None:
    for path in ("config/brokers", "config/users", "delegation_token/tokens"):
        source.children(f"{chroot}/{path}")


def _log_in(server: Endpoint) -> int:
    """Returns the id of the server that this leads to."""
    with connect([server]) as session:
        session.sync()
        return opened_by(session.id)


def _sessions(servers: Sequence[Endpoint]) -> dict[int, Connection]:
    return {session: each for server in servers for session, each in (four_letters.cons(server) or {}).items()}
