import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.plan import progress_line
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.types import BatchOutcome
from unit.kafka.fake_kafka import CHROOT, FakeKafka, placement
from unit.roll.fake_roll import FakeRoll, report, request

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
    roll.clear(0)
    kafka.stop(CANARY)
    return roll


def test_a_check_reads_only_the_batchs_partitions(kafka, roll):
    roll.metadata.session.paths_read.clear()
    assert roll.hindrance(0) is None
    under_topics = [path for path in roll.metadata.session.paths_read if "/brokers/topics/" in path]
    held = [key for key, replicas in kafka.replicas.items() if CANARY in replicas]
    assert sorted(under_topics) == sorted(kafka.state_znode(key)[0] for key in held)


def test_a_check_reads_only_the_configs_that_have_changed_and_goes_by_them(kafka, roll):
    def configs_read():
        return {path for path in roll.metadata.session.paths_read if "/config/topics/" in path}

    roll.metadata.session.paths_read.clear()
    assert roll.hindrance(0) is None
    assert configs_read() == set()

    kafka.min_isr["topics/topic1"] = 3
    assert "below min.insync.replicas" in roll.hindrance(0)
    assert configs_read() == {f"{CHROOT}/config/topics/topic1"}


def test_a_minimum_from_before_the_plan_holds_until_it_is_taken_away(kafka, tmp_path):
    kafka.replicas["strict", 0], kafka.min_isr["topics/strict"] = [CANARY, 2, 3, 5], 3
    kafka.isr["strict", 0] = [CANARY, 2, 3]
    roll = FakeRoll(kafka, request(*map(report, range(1, 7)), hosts=["b4"], excused_brokers=["5"]), tmp_path)
    assert "1 partition (strict-0) that would fall below" in roll.hindrance(0)

    del kafka.min_isr["topics/strict"]
    assert roll.hindrance(0) is None


def test_a_wait_says_where_the_roll_stands_and_what_for(kafka, roll):
    kafka.replicas["late", 0], kafka.isr["late", 0] = [2, 1, 3], [2, 1]
    assert progress_line(roll.plan.batches, 1, 20, 0).startswith("1 done, 2 in flight (b2, b5), 3 left, about ")
    assert roll.hindrance(1) == "Waiting for 1 partition (late-0) with another replica out of the ISR."


@pytest.mark.parametrize(("in_flight_for", "to_go"), [(0, "60 s"), (15, "45 s"), (500, "40 s")])
def test_the_time_to_go_falls_while_a_batch_is_in_flight(roll, in_flight_for, to_go):
    assert progress_line(roll.plan.batches, 1, 20, in_flight_for).endswith(f"about {to_go} to go.")


def test_a_new_partition_that_the_batch_shares_ends_the_roll(kafka, roll):
    kafka.replicas["new", 0] = [2, 5, 1]
    with pytest.raises(MigrationError, match=r"b2, b5 have come to share 1 partition \(new-0\)"):
        roll.hindrance(1)


def test_a_newer_plan_ends_an_older_run(kafka, roll, tmp_path):
    FakeRoll(kafka, request(*map(report, range(1, 7))), tmp_path, now=2000)
    with pytest.raises(MigrationError, match="Another run"):
        roll.batch(0)


@pytest.mark.parametrize("was_down", [False, True])
def test_a_broker_with_no_isr_to_rejoin_must_stay_registered(kafka, roll, was_down):
    kafka.replicas = {key: each for key, each in kafka.replicas.items() if CANARY not in each}
    if was_down:
        kafka.stop(CANARY)
    roll.clear(0)
    kafka.live.add(CANARY)

    def drop_out(seconds):
        kafka.stop(CANARY)
        roll.metadata.session.sync()
        roll.clock.now += seconds

    roll.clock.sleep = drop_out
    assert roll.back(0).late == ["b4"]


@pytest.mark.parametrize("data", [b"", b"{partitions", b"[]", b'{"partitions": [{"topic": "a"}]}'])
def test_a_request_for_moves_that_kafka_cannot_read_is_passed_over(roll, data):
    roll.metadata.session.tree[f"{CHROOT}/admin/reassign_partitions"] = data, None
    assert roll.metadata.topics_with_requested_moves() == set()


def test_a_slow_starter_is_handed_back_to_its_own_host(restarting):
    began = restarting.clock.now
    assert restarting.back(0).late == ["b4"]
    assert restarting.clock.now - began >= 10


def test_a_catch_up_may_take_any_time_while_it_makes_progress(kafka, restarting):
    kafka.live.add(CANARY)
    with pytest.raises(StillWaiting, match="catch up") as first:
        restarting.back(0)
    restarting.clock.now += 1801
    with pytest.raises(MigrationError, match="no progress"):
        restarting.back(0, first.value.progress)
    kafka.isr.popitem()
    with pytest.raises(StillWaiting, match="catch up"):
        restarting.back(0, first.value.progress)


def test_the_stop_file_cuts_a_soak_short_and_ends_the_roll(kafka, restarting):
    kafka.live.add(CANARY)
    kafka.catch_up(CANARY)
    with pytest.raises(StillWaiting, match="soak") as soaking:
        restarting.back(0, roll_soak=600)
    restarting.store.stop_file.touch()
    outcome = restarting.back(0, soaking.value.progress, roll_soak=600)
    assert outcome.is_over
    assert "not led by their preferred replica" in outcome.notes[0]


def test_the_next_batch_is_cleared_ahead_only_if_nothing_hinders_it(kafka, restarting):
    kafka.live.add(CANARY)
    kafka.catch_up(CANARY)
    assert list(restarting.back(0, look_ahead=True).next_clearance) == ["b2", "b5"]
    kafka.replicas["late", 0], kafka.isr["late", 0] = [2, 1, 3], [2, 1]
    assert restarting.back(0, look_ahead=True) == BatchOutcome()
