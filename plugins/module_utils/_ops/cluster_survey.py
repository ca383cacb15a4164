"""What the source and the dest tell a broker's host, which can reach both at every stage."""

from __future__ import annotations

import json
from typing import Iterator, Sequence

from .._client import seal
from .._client import source as source_discovery
from .._client.session import Session, connect
from .._host import access, four_letters
from .._host.waiting import poll
from .._model.endpoints import ConnectString, Endpoint, parse_all
from .._model.errors import MigrationError
from .._model.facts import ClusterFacts, Connection, KafkaFacts, Questions, Serving, no_cluster_facts
from .._model.order import Witness
from .._model.zxid import from_hex, opened_by, to_hex
from .roll_health import health_findings

# A broker tries the next server within about two seconds of losing one.
_RECONNECT_SECONDS = 5


def survey(questions: Questions) -> ClusterFacts:
    source, dests = ConnectString.parse(questions["source_connect"]), parse_all(questions["dest_endpoints"])
    dest_ids, is_promoted = questions["dest_ids"], questions["is_promoted"]
    facts = no_cluster_facts()
    try:
        facts["source"] = source_discovery.discover(source.endpoints, source.chroot, questions["source_lines"])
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
    return facts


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
    )


def _access_problems(source: Session, chroot: str, dests: Sequence[Endpoint]) -> Iterator[str]:
    """Whatever would keep a later phase from reading Kafka's secrets, from sealing, or from logging in."""
    try:
        for path in ("config/brokers", "config/users", "delegation_token/tokens"):
            source.children(f"{chroot}/{path}")
        if not seal.may_apply(source, chroot):
            yield f"We could not seal {seal.path_of(chroot)}, as its ACL gives us no ADMIN. Use the brokers' identity."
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
    return {session: connection for server in servers for session, connection in four_letters.cons(server).items()}
