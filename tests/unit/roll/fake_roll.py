"""The real planner and the real waits, on a fake cluster."""

from dataclasses import replace
from pathlib import Path

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.monitor import Batch, Timers, plan_from
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.store import Store
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.types import (
    BatchOutcome,
    Clearance,
    Move,
    Request,
)
from unit.kafka.fake_kafka import CLUSTER_ID, FakeKafka, FakeMetadata
from unit.stand_ins import FakeClock, MadeUp, settings


def report(broker: int, **differences) -> MadeUp:
    """Of a running broker that has never been restarted, and lacks the wanted settings."""
    return MadeUp(
        {
            "id": broker,
            "cluster_id": CLUSTER_ID,
            "connect": "zk:2181/kafka",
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
    )


def request(*reports, state_dir="", silent=None, hosts=None, has_settings=True, zookeeper="localhost/kafka", **given):
    """`given` are variables, and those of the roll need no prefix."""
    variables = {name if name.startswith("excused") else f"roll_{name}": value for name, value in given.items()}
    move = None if hosts is None else Move({}, False, hosts, [], zookeeper, "b1")
    chosen = settings(roll_settings={"a": 1} if has_settings else {}, **variables)
    return Request({f"b{each.id}": each for each in reports}, silent or {}, chosen, move, zookeeper, state_dir, True)


class FakeRoll:
    def __init__(self, kafka: FakeKafka, asked: Request, directory: Path, now: float = 1000) -> None:
        self.metadata, self.clock, self._settings = FakeMetadata(kafka), FakeClock(), asked.settings
        self.plan = plan_from(self.metadata, replace(asked, state_dir=str(directory)), now, check_mode=False)
        self.store = Store(self.plan)
        self.clearance: Clearance = {}

    def batch(self, index: int, timers: Timers | None = None, **limits) -> Batch:
        """It sees the cluster as it is now."""
        self.metadata.session.sync()
        return Batch(self.plan, index, settings(**limits) if limits else self._settings, timers or Timers(), self.clock)

    def clear(self, index: int) -> Clearance:
        self.clearance = self.batch(index).clear(self.metadata)
        return self.clearance

    def back(self, index: int, timers: Timers | None = None, *, look_ahead: bool = False, **limits) -> BatchOutcome:
        return self.batch(index, timers, **limits).back(self.metadata, self.clearance, "", look_ahead)

    def hindrance(self, index: int) -> str | None:
        """None if the batch is cleared to stop."""
        try:
            self.clear(index)
        except StillWaiting as waiting:
            return str(waiting)
        return None
