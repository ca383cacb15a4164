import time
from dataclasses import replace

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.roll_progress import progress_line
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops.roll_health import health_findings
from unit.roll.fake_kafka import CHROOT, FakeKafka, FakeSession, placement
from unit.roll.fake_roll import PATIENT, FakeRoll, report, request

CANARY = 4


@pytest.fixture
def kafka():
    return FakeKafka(set(range(1, 7)), placement(6, 60))


@pytest.fixture
def roll(kafka, tmp_path):
    return FakeRoll(kafka, request(*map(report, range(1, 7)), max_parallel=2), tmp_path)


@pytest.fixture
def restarting(kafka, roll):
    """The roll, with its canary stopped."""
    roll.batch(0).clear()
    kafka.stop(CANARY)
    return roll


def test_a_check_reads_only_the_batchs_partitions(kafka, roll):
    roll.metadata.session.paths_read.clear()
    assert roll.hindrance(0) is None
    under_topics = [path for path in roll.metadata.session.paths_read if "/brokers/topics/" in path]
    held = [key for key, replicas in kafka.replicas.items() if CANARY in replicas]
    assert sorted(under_topics) == sorted(kafka.state_znode(key)[0] for key in held)


def test_a_wait_says_where_the_roll_stands_and_what_for(kafka, roll):
    kafka.replicas["late", 0], kafka.isr["late", 0] = [2, 1, 3], [2, 1]
    line = roll.hindrance(1)
    assert line.startswith("1 done, 2 in flight (b2, b5), 3 left, about ")
    assert line.endswith("Waiting for 1 partition (late-0) with another replica out of the ISR.")


@pytest.mark.parametrize(("in_flight_for", "to_go"), [(0, "60 s"), (15, "45 s"), (500, "40 s")])
def test_the_time_to_go_falls_while_a_batch_is_in_flight(roll, in_flight_for, to_go):
    began = roll.plan["id"] + 20
    assert progress_line(roll.plan, 1, began, began + in_flight_for).endswith(f"about {to_go} to go.")


def test_a_new_partition_that_the_batch_shares_ends_the_roll(kafka, roll):
    kafka.replicas["new", 0] = [2, 5, 1]
    with pytest.raises(MigrationError, match=r"b2, b5 have come to share 1 partition \(new-0\)"):
        roll.hindrance(1)


def test_a_newer_plan_ends_an_older_run(kafka, roll, tmp_path):
    FakeRoll(kafka, request(*map(report, range(1, 7))), tmp_path, now=2000)
    with pytest.raises(MigrationError, match="Another run"):
        roll.batch(0)


@pytest.mark.parametrize("was_down", [False, True])
def test_a_broker_with_no_isr_to_rejoin_must_stay_registered(kafka, roll, monkeypatch, was_down):
    kafka.replicas = {key: each for key, each in kafka.replicas.items() if CANARY not in each}
    if was_down:
        kafka.stop(CANARY)
    roll.batch(0).clear()
    kafka.stop(CANARY)
    batch, looks = roll.batch(0), iter([[], [], ["b4"]])
    monkeypatch.setattr(batch, "_unregistered", lambda: next(looks))
    assert batch.back({}) == {"outcome": "late", "late": ["b4"]}


@pytest.mark.parametrize("data", [b"", b"{partitions", b"[]", b'{"partitions": [{"topic": "a"}]}'])
def test_a_request_for_moves_that_kafka_cannot_read_is_passed_over(roll, data):
    roll.metadata.session.tree[f"{CHROOT}/admin/reassign_partitions"] = data, None
    assert roll.metadata.topics_with_requested_moves() == set()


def test_a_slow_starter_is_handed_back_and_in_the_end_given_up(restarting):
    assert restarting.batch(0, since=time.time() - 601).back({}) == {"outcome": "late", "late": ["b4"]}
    with pytest.raises(MigrationError, match="left running"):
        restarting.batch(0).back({})


def test_each_batchs_start_is_timed_afresh(kafka, restarting):
    kafka.live.add(CANARY)
    kafka.catch_up(CANARY)
    restarting.batch(0, since=time.time() - 601).back({}, look_ahead=True)
    kafka.stop(2)
    with pytest.raises(StillWaiting, match="b2 to register"):
        restarting.batch(1).back({})


def test_a_catch_up_may_take_any_time_while_it_makes_progress(kafka, restarting):
    kafka.live.add(CANARY)
    with pytest.raises(StillWaiting, match="catch up") as first:
        restarting.batch(0).back({})
    long_ago = {**first.value.resume, "advanced_at": time.time() - 601}
    with pytest.raises(MigrationError, match="no progress"):
        restarting.batch(0, **long_ago).back({})
    kafka.isr.popitem()
    with pytest.raises(StillWaiting, match="catch up"):
        restarting.batch(0, **long_ago).back({})


def test_the_stop_file_cuts_a_soak_short_and_ends_the_roll(kafka, restarting):
    kafka.live.add(CANARY)
    kafka.catch_up(CANARY)
    with pytest.raises(StillWaiting, match="soak") as soaking:
        restarting.batch(0, replace(PATIENT, soak=600)).back({})
    restarting.store.stop_file.touch()
    result = restarting.batch(0, **soaking.value.resume).back({})
    assert result["outcome"] == "over"
    assert "with 5 left" in result["lines"][0]
    assert "not led by their preferred replica" in result["lines"][1]


def test_health_findings_name_each_kind_of_trouble_unless_it_is_excused(kafka):
    assert health_findings(FakeSession(kafka), CHROOT, [], []) == []
    kafka.replicas |= {("single", 0): [2], ("moved", 0): [1, 3]}
    kafka.requested_moves["moved", 0] = [1, 4]
    kafka.stop(2)
    kafka.controller = None
    findings = health_findings(FakeSession(kafka), CHROOT, [], [])
    parts = ("no controller", "(single-0) offline", "on broker 2:", "reassigning 1 partition (moved-0)")
    assert all(part in finding for part, finding in zip(parts, findings, strict=True))
    assert health_findings(FakeSession(kafka), CHROOT, [2], ["single-0", "moved"]) == findings[:1]


def test_the_next_batch_is_cleared_ahead_only_if_nothing_hinders_it(kafka, restarting):
    kafka.live.add(CANARY)
    kafka.catch_up(CANARY)
    assert restarting.batch(0).back({}, look_ahead=True)["ahead"]["clearance"]["hosts"] == ["b2", "b5"]
    kafka.replicas["late", 0], kafka.isr["late", 0] = [2, 1, 3], [2, 1]
    assert restarting.batch(0).back({}, look_ahead=True) == {"outcome": "done", "ahead": {}}
