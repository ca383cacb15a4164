"""Planning a roll, from a reading of a fake cluster that is in memory."""

import tempfile
from collections.abc import Iterator

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.partitions import (
    Cluster,
    MinIsr,
    Partition,
    State,
)
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.plan import Plan
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.store import Store
from bench.figures import RUNS, timed
from unit.kafka.fake_kafka import CLUSTER_ID, placement
from unit.roll.fake_roll import report, request

# Brokers, partitions, and the share of those that ignore the racks.
CASES = {
    "100 brokers in three racks": (100, 20_000, 0),
    "1,000 brokers in three racks": (1000, 200_000, 0),
    "1,000 brokers, 5% of the partitions ignoring the racks": (1000, 200_000, 0.05),
    "1,000 brokers with no racks": (1000, 200_000, 1),
}


def run() -> Iterator[tuple[str, dict]]:
    return ((name, _measure(*case)) for name, case in CASES.items())


def _measure(brokers: int, partitions: int, rackless_share: float) -> dict:
    ids, replicas = range(1, brokers + 1), placement(brokers, partitions, rackless_share)
    states = {Partition(*key, tuple(each)): State(each[0], tuple(each)) for key, each in replicas.items()}
    racks = {each: f"rack{each % 3}" for each in ids if rackless_share < 1}
    cluster, plans = Cluster(CLUSTER_ID, 1, 1, dict.fromkeys(ids, frozenset()), states, MinIsr(), racks), []
    with tempfile.TemporaryDirectory() as directory:
        asked = request(*map(report, ids), state_dir=directory)

        def plan() -> None:
            plans.append(Plan(asked, cluster, now=0))
            Store(plans[-1]).begin(states, cluster.min_isr)

        return {"seconds": timed(plan, RUNS), "partitions": partitions, "batches": len(plans[0].batches)}
