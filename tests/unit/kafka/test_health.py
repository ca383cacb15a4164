"""What stands in the way of a cutover, on a fake cluster."""

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.health import Rules, health_problems
from unit.kafka.fake_kafka import FakeKafka, FakeMetadata, placement


def test_each_kind_of_trouble_is_named_unless_it_is_excused():
    kafka = FakeKafka(set(range(1, 7)), placement(6, 60))

    def problems(brokers=(), topics=()):
        cluster, _ = FakeMetadata(kafka).cluster({})
        return list(health_problems(cluster, Rules(cluster.min_isr, set(brokers), set(topics))))

    assert problems() == []
    kafka.replicas |= {("single", 0): [2], ("moved", 0): [1, 3]}
    kafka.requested_moves["moved", 0] = [1, 4]
    kafka.stop(2)
    kafka.controller = None
    found = problems()
    parts = ("no controller", "(single-0) offline", "on broker 2:", "reassigning 1 partition (moved-0)")
    assert all(part in problem for part, problem in zip(parts, found, strict=True))
    assert problems([2], ["single-0", "moved"]) == found[:1]
