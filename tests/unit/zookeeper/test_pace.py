import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.pace import Pace
from unit.stand_ins import FakeClock


def turns_in_a_minute(latency, own_work=0):
    clock = FakeClock(step=0)
    pace, ends, turns = Pace(3, clock), clock.now + 60, 0
    while clock.now < ends:
        with pace.turn():
            clock.sleep(latency)
        clock.sleep(own_work)
        turns += 1
    return turns


@pytest.mark.parametrize("latency", [0.002, 0.02, 0.2])
def test_a_slower_server_gets_fewer_turns_and_works_for_a_quarter_of_the_time(latency):
    assert turns_in_a_minute(latency) * latency == pytest.approx(15, rel=0.02)


def test_our_own_work_counts_as_its_rest():
    assert turns_in_a_minute(0.01, own_work=0.09) == pytest.approx(600, abs=1)


def test_one_long_pause_is_not_made_four_times_as_long():
    assert turns_in_a_minute(9) == pytest.approx(60 / (9 + 3), abs=1)
