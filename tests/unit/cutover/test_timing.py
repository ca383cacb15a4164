import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import timing


@pytest.mark.parametrize(("timeout_ms", "restart", "timer"), [(18000, 1, 5), (18000, 4, 2.8), (6000, 1, -0.7)])
def test_the_timer_is_what_the_undo_leaves_of_two_thirds_of_the_session(timeout_ms, restart, timer):
    assert timing.undo_timer(timeout_ms, restart) == pytest.approx(timer)


@pytest.mark.parametrize("restart", [0, 0.7, 1, 2.5, 30])
def test_the_needed_timeout_is_the_first_whole_second_that_is_enough(restart):
    needed = timing.needed_session_timeout_ms(restart)
    assert needed % 1000 == 0
    assert timing.undo_timer(needed - 1000, restart) < timing.SHORTEST_TIMER_SECONDS
    assert timing.undo_timer(needed, restart) >= timing.SHORTEST_TIMER_SECONDS


def test_patience_grows_with_a_slow_restart():
    assert (timing.start_patience(1), timing.start_patience(10)) == (15, 50)
