"""The real planner and the real waits, on a fake cluster."""

from pathlib import Path

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.roll_plan import make_plan
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops.roll_planning import read_cluster
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops.roll_store import Store
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops.roll_waits import Batch, Limits
from unit.roll.fake_kafka import CLUSTER_ID, FakeKafka, FakeMetadata

PATIENT = Limits(stop_timeout=600, start_timeout=600, stall_timeout=600, soak=0)


def report(broker: int, **differences) -> dict:
    """Of a running broker that has never been restarted, and lacks the wanted settings."""
    return {
        "id": broker,
        "cluster_id": CLUSTER_ID,
        "zookeeper": "zk:2181/kafka",
        "min_isr": 2,
        "problems": [],
        "needs_edit": True,
        "is_stale": False,
        "started_at": 1.0,
        "is_interrupted": False,
        "was_told_to_stop": False,
        "is_ours": False,
        "is_fresh": False,
        "roll": None,
        "has_finished": False,
        "stop_limit": None,
        **differences,
    }


def request(*reports: dict, **differences) -> dict:
    return {
        "brokers": {f"b{each['id']}": each for each in reports},
        "silent": {},
        "hosts": None,
        "has_settings": True,
        "excused_brokers": [],
        "excused_topics": [],
        "max_parallel": None,
        "max_brokers": None,
        "through_servers": None,
        **differences,
    }


class FakeRoll:
    def __init__(self, kafka: FakeKafka, asked: dict, directory: Path, now: float = 1000) -> None:
        self.metadata = FakeMetadata(kafka)
        in_files = {each["id"]: each["min_isr"] for each in asked["brokers"].values()}
        cluster, assigned = read_cluster(self.metadata, in_files)
        self.plan = make_plan(asked, cluster, now)
        self.store = Store(str(directory))
        self.store.begin(self.plan, "localhost:2181/kafka", self.metadata.session.last_zxid, assigned)

    def batch(self, index: int, limits: Limits = PATIENT, **resume) -> Batch:
        """It sees the cluster as it is now."""
        self.metadata.session.sync()
        batch = Batch(self.store, self.plan["id"], self.plan["batches"][index], limits, resume)
        batch.metadata = self.metadata
        return batch

    def hindrance(self, index: int) -> str | None:
        """None if the batch is cleared to stop."""
        try:
            self.batch(index).clear()
        except StillWaiting as waiting:
            return str(waiting)
        return None
