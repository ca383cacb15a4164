"""The one full reading of the cluster, and the plan made from it."""

from __future__ import annotations

import time
from typing import Any, Mapping

from .._client.roll_metadata import Metadata
from .._client.session import connect
from .._model.endpoints import ConnectString
from .._model.errors import MigrationError
from .._model.partitions import Partition
from .._model.roll_plan import Cluster, described, make_plan
from .._model.roll_types import Request
from .roll_store import Store


def read_cluster(metadata: Metadata, min_isr_in_files: Mapping[int, int]) -> tuple[Cluster, list[Partition]]:
    """The cluster, and its partitions as their topics' znodes have them."""
    if metadata.has_kraft_controller():
        raise MigrationError(
            "Kafka is migrating to KRaft, so ZooKeeper's picture of its ISRs may lag. Finish or revert that first."
        )
    topics = metadata.topics()
    assigned = metadata.partitions(topics)
    min_isr = metadata.min_isr(topics, min_isr_in_files)
    states = metadata.states(list(metadata.with_requested_moves(assigned)))
    registered = {broker: each.hosts for broker, each in metadata.registrations(metadata.broker_ids()).items()}
    return Cluster(metadata.cluster_id(), metadata.controller(), registered, states, min_isr), assigned


def plan_roll(request: Request, zookeeper: str, store: Store, *, check_mode: bool) -> dict[str, Any]:
    address = ConnectString.parse(zookeeper)
    in_files = {each["id"]: each["min_isr"] for each in request["brokers"].values() if each["id"] is not None}
    with connect(address.endpoints) as session:
        session.sync()
        zxid = session.last_zxid
        cluster, assigned = read_cluster(Metadata(session, address.chroot), in_files)
    if cluster.id is None:
        raise MigrationError(f"There is no Kafka cluster at {zookeeper}. Check the hosts and the chroot.")
    plan = make_plan(request, cluster, time.time())
    lines = described(plan)
    batches = [] if check_mode else plan["batches"]
    if batches:
        store.begin(plan, zookeeper, zxid, assigned)
    if len(batches) > 1:
        lines.append(f"To stop after the current batch, create {store.stop_file} on this host.")
    return {
        "changed": check_mode and bool(plan["batches"]),
        "plan_id": plan["id"],
        "batches": plan["batches"],
        "lines": lines,
    }
