"""What a run must see at its end, from made-up reports."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import checks
from unit.survey.made_up import ON_SOURCE


def shortfalls(reports, tag, left=()):
    return [finding.where for finding in checks.shortfalls(reports.situation(), tag, left)]


@pytest.mark.parametrize("tag", ["phase1", "phase2"])
def test_a_ready_cluster_has_done_the_first_two_phases(reports, tag):
    assert shortfalls(reports, tag) == []


def test_phase1_is_not_done_while_a_dest_is_stopped(reports):
    reports.dests["d2"].update(serving=None, running=False)
    assert shortfalls(reports, "phase1") == ["d2"]


def test_phase2_may_leave_only_the_brokers_that_a_limit_kept_it_from(reports):
    reports.registered["1"][1] = ON_SOURCE
    assert shortfalls(reports, "phase2") == ["b1"]
    assert shortfalls(reports, "phase2", left=["b1"]) == []


def test_a_rollback_is_not_done_while_a_broker_or_a_dest_is_left(reports):
    assert shortfalls(reports, "rollback") == ["b1", "d1", "d2", "d3"]
    assert shortfalls(reports, "rollback", left=["b1"]) == []


def test_a_cleanup_is_not_done_while_a_fence_stands(reports):
    for dest in reports.dests.values():
        dest["cleaned"] = True
    reports.dests["d3"]["fenced"] = True
    assert shortfalls(reports, "cleanup") == ["d3"]


def test_the_last_phase_of_a_run_is_the_one_that_is_checked():
    assert [checks.last_of(tags) for tags in ({"phase2", "phase1", "verify"}, {"status"})] == ["phase2", None]
