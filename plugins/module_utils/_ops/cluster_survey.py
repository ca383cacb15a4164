"""What the source and the dest tell a broker's host, which can reach both at every stage."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from typing import Collection, Iterator, Sequence

from .._client import outside_writes, seal
from .._client import source as source_discovery
from .._client.roll_metadata import Metadata
from .._client.session import Session, Unavailable, connect
from .._host import access, four_letters
from .._host.waiting import poll
from .._model.endpoints import ConnectString, Endpoint, parse_all
from .._model.errors import MigrationError
from .._model.facts import ClusterFacts, Connection, KafkaFacts, Questions, Serving, SourceFacts, no_cluster_facts
from .._model.order import Witness
from .._model.roll_plan import doomed_refusal
from .._model.roll_safety import Rules
from .._model.survey.findings import IGNORES_ACLS
from .._model.timing import ELECTION_SECONDS
from .._model.zxid import from_hex, opened_by, to_hex
from .roll_health import health_findings

# A broker tries the next server within about two seconds of losing one.
_RECONNECT_SECONDS = 5


def survey(questions: Questions) -> ClusterFacts:
    source, dests = ConnectString.parse(questions["source_connect"]), parse_all(questions["dest_endpoints"])
    dest_ids, is_promoted = questions["dest_ids"], questions["is_promoted"]
    facts = no_cluster_facts()
    try:
        facts["source"] = _source(source, questions)
    except MigrationError as error:
        facts["source_problem"] = str(error)
    try:
        facts["dests_serving"] = {str(dest): answer for dest, answer in four_letters.srvr_all(dests).items()}
    except MigrationError as error:
        facts["access_problems"].append(str(error))
    serving_dests = _serving(facts["dests_serving"])
    serving_sources = _serving(facts["source"]["serving"]) if facts["source"] else []
    try:
        if not (in_charge := serving_dests if is_promoted else serving_sources):
            raise MigrationError("None of its servers is serving. Start them, or see their logs.")
        with connect(in_charge) as session:
            facts["kafka"] = _kafka(session, source.chroot, questions)
            if questions["check_access"]:
                facts["access_problems"] += _access_problems(session, source.chroot, serving_dests)
                if questions["check_seal"]:
                    facts["access_problems"] += _seal_problems(session, in_charge, source.chroot)
                facts["data_bytes"] = _data_bytes(in_charge[0])
    except MigrationError as error:
        facts["kafka_problem"] = str(error)
    owners = [owner for _, owner in facts["kafka"]["witness"]["brokers"].values()] if facts["kafka"] else []
    expected = {owner for owner in owners if opened_by(from_hex(owner)) in dest_ids}

    def have_all_arrived() -> bool:
        facts["dest_sessions"] = _sessions(serving_dests)
        return not serving_dests or expected <= facts["dest_sessions"].keys()

    if dest_ids:
        poll(have_all_arrived, _RECONNECT_SECONDS, interval=0.1)
        facts["source_sessions"] = {} if is_promoted else _sessions(serving_sources)
        facts["lead_to_dest"] = [way for way in questions["check_way_back"] if _leads_to(Endpoint.parse(way), dest_ids)]
    return facts


def _source(named: ConnectString, questions: Questions) -> SourceFacts:
    """An election takes a moment, and is no reason to fail a run."""
    remembered, deadline = parse_all(questions["source_endpoints"]), time.monotonic() + ELECTION_SECONDS
    while True:
        try:
            return source_discovery.discover(named, remembered, questions["source_lines"], questions["dest_ids"])
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _leads_to(way: Endpoint, server_ids: Collection[int]) -> bool:
    with suppress(MigrationError):
        if four_letters.srvr(way):
            with connect([way]) as session:
                session.sync()
                return opened_by(session.id) in server_ids
    return False


def _kafka(session: Session, chroot: str, questions: Questions) -> KafkaFacts:
    session.sync()
    ids = session.children(f"{chroot}/brokers/ids")
    paths = [f"{chroot}/{name}" for name in ("cluster/id", "controller_epoch", "migration")]
    cluster, epoch, migration, *brokers = session.get_all([*paths, *(f"{chroot}/brokers/ids/{n}" for n in ids)])
    if not cluster or not epoch:
        raise MigrationError(f"It holds no Kafka cluster under {chroot or '/'}. Check the brokers' zookeeper.connect.")
    stats = {broker_id: node[1] for broker_id, node in zip(ids, brokers) if node}
    excuses = questions["excused_ids"], questions["excused_topics"]
    return KafkaFacts(
        cluster_id=json.loads(cluster[0])["id"],
        witness=Witness(
            brokers={n: [to_hex(stat.czxid), to_hex(stat.ephemeralOwner)] for n, stat in stats.items()},
            controller_epoch=int(epoch[0]),
        ),
        # zookeeper-security-migration.sh leaves an empty one.
        in_kraft_migration=bool(migration and migration[0]),
        unhealthy=health_findings(session, chroot, *excuses) if questions["check_health"] else [],
        unrollable=list(_unrollable(Metadata(session, chroot), questions, set(map(int, stats)))),
        unread_writes=outside_writes.within(session, chroot, questions["unread_zxids"]),
    )


def _unrollable(metadata: Metadata, questions: Questions, live: set[int]) -> Iterator[str]:
    """What phase 2 would refuse, however long it waited."""
    if restarting := set(questions["restarting_ids"]):
        topics, excused = metadata.topics(), set(questions["excused_ids"])
        in_files = {int(broker): value for broker, value in questions["min_isr_in_files"].items()}
        rules = Rules(metadata.min_isr(topics, in_files), excused, set(questions["excused_topics"]))
        yield from doomed_refusal(rules.doomed(metadata.partitions(topics), restarting, excused - live))


def _seal_problems(source: Session, servers: Sequence[Endpoint], chroot: str) -> Iterator[str]:
    try:
        if not seal.may_apply(source, chroot):
            yield f"We could not seal {seal.path_of(chroot)}, as its ACL gives us no ADMIN. Use the brokers' identity."
        # The digest may be a super user's, whom no ACL stops.
        with connect(servers, with_digest=False) as as_a_broker:
            if not seal.would_hold(as_a_broker, chroot):
                yield IGNORES_ACLS
    except MigrationError as error:
        yield str(error)


def _access_problems(source: Session, chroot: str, dests: Sequence[Endpoint]) -> Iterator[str]:
    """Whatever would keep a later phase from reading Kafka's secrets, or from logging in."""
    try:
        for path in ("config/brokers", "config/users", "delegation_token/tokens"):
            source.children(f"{chroot}/{path}")
    except MigrationError as error:
        yield str(error)
    for dest in dests if access.current().sasl_user else ():
        try:
            with connect([dest]) as session:
                session.sync()
        except MigrationError as error:
            yield str(error)


def _data_bytes(server: Endpoint) -> int | None:
    # With Prometheus metrics it comes as 1.2E7.
    size = four_letters.mntr(server).get("approximate_data_size", "null")
    return None if size == "null" else int(float(size))


def _serving(answers: dict[str, Serving | None]) -> list[Endpoint]:
    return [Endpoint.parse(endpoint) for endpoint, answer in answers.items() if answer]


def _sessions(servers: Sequence[Endpoint]) -> dict[str, Connection]:
    return {session: each for server in servers for session, each in (four_letters.cons(server) or {}).items()}
