import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import order
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import places

# The standby then takes 5 s.
RESTART = 1.5
BUSY = [second / 2 for second in range(100)]


def has_standby(write_ages, causes=None, attempt=1):
    return order.choose(attempt, causes or {}, write_ages, RESTART).has_standby


@pytest.mark.parametrize("age", [0, 2.5, 5, 7.5, 10, 500])
def test_one_write_at_any_time_leaves_the_subtree_quiet(age):
    assert has_standby([age])


def test_it_is_busy_until_it_has_paused_for_as_long_as_the_standby_takes():
    assert has_standby([])
    assert not has_standby(BUSY)
    assert not has_standby([age + 4.9 for age in BUSY])
    assert has_standby([age + 5 for age in BUSY])


def test_what_lies_behind_more_writes_than_were_read_is_no_pause():
    assert has_standby([0] * (order.MOST_WRITES - 1))
    assert not has_standby([0] * order.MOST_WRITES)


def test_only_two_spoiled_attempts_in_a_row_bring_the_plain_restart():
    assert has_standby([], {1: "writes"}, attempt=2)
    assert not has_standby([], {1: "writes", 2: "writes"}, attempt=3)
    assert has_standby([], {1: "writes", 3: "writes"}, attempt=4)


def test_a_voter_that_failed_keeps_the_standby_until_one_has_been_frozen():
    assert has_standby(BUSY, {1: "writes", 2: "writes", 3: "voter"}, attempt=9)
    assert not has_standby(BUSY, {1: "voter", 2: "writes"}, attempt=3)


def test_the_standby_takes_turns_a_minority_at_a_time():
    assert [place.turn for place in places(3, 2)] == [None, 0, 1]
    assert [place.turn for place in places(5, 3)] == [None, None, 0, 0, 2]
