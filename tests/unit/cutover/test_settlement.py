"""Reports of different attempts, which the explored model leaves out."""

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import settlement


def report(attempt, **changed):
    undecided = {"state": "READY", "guard_running": False, "raised_epoch": False, "finished": False}
    unsettled = {"round": 0, "verdict": None, "outcome": None}
    return {"attempt": attempt, "size": 3 if attempt else 0} | undecided | unsettled | changed


def test_before_the_first_attempt_there_is_nothing_to_settle():
    reports = [report(0, state="ARMED")] * 3
    assert (settlement.proven_outcome(reports), settlement.next_round(reports)) == (None, None)


def test_an_earlier_attempts_outcome_proves_nothing():
    assert settlement.proven_outcome([report(1, state="UNDONE", outcome="undone"), report(2)]) is None


def test_a_host_replaced_by_an_empty_one_neither_proves_nor_counts():
    reports = [report(0, state="ARMED"), report(1)]
    assert (settlement.proven_outcome(reports), settlement.next_round(reports)) == (None, None)


def test_an_earlier_attempts_rounds_do_not_count():
    assert settlement.next_round([report(1, round=5), report(2, round=1), report(2)]) == 2
    assert settlement.choose([report(1, round=1), report(2, round=1)], 1) is None
