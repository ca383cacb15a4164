"""What may go on without the source, from made-up reports."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import overview, plans
from unit.survey.made_up import TOPOLOGY, ZXID, serving


@pytest.fixture
def lost(reports):
    """Between phases 2 and 3, with the variable set."""
    reports.found = reports.source, reports.kafka
    reports.source = reports.kafka = None
    reports.variables["source_is_lost"] = True
    for dest in reports.dests.values():
        dest["serving"] = None
    return reports


@pytest.fixture
def promoted(lost):
    """Without the source, and with the variable no longer set."""
    attempt = {"attempt": 1, "size": 3, "state": "PROMOTED", "outcome": "promoted", "finished": True, "verdict": None}
    attempt |= {"plan": plans.for_cutover(lost.situation()).plan, "last_zxid": ZXID, "seconds": 2, "troubles": []}
    for dest in lost.dests.values():
        dest.update(attempt=attempt, serving=serving("follower"), fenced=True)
    lost.kafka, lost.variables = lost.found[1], {}
    return lost


def status(reports):
    found = overview.overview(reports.situation(), is_verified=False)
    return found["healthy"], found["next"]


def test_only_phase3_goes_on_and_only_with_the_variable(lost):
    assert lost.refusal() == ""
    assert all("It is lost" in lost.refusal(goal) for goal in ("phase1", "phase2", "rollback", "verify"))

    lost.variables.clear()
    assert "set zk_migration_source_is_lost=true" in lost.refusal()
    assert "too early" not in lost.refusal()


def test_its_plan_comes_from_the_journals(lost):
    plan = plans.for_cutover(lost.situation()).plan
    assert (plan["source_hosts"], plan["source_ports"]) == (["s1"], [2181, 2888, 3888])
    assert [server["id"] for server in plan["dest_servers"]] == [41, 42, 43]


def test_it_is_refused_while_the_source_serves_anyone(reports):
    reports.variables["source_is_lost"] = True
    assert "Unset zk_migration_source_is_lost" in reports.refusal()

    reports.source = reports.kafka = None
    assert reports.refusal().startswith("d1, d2, d3: It serves as an observer")


@pytest.mark.parametrize("read", [None, {"zookeeper.connect": TOPOLOGY["source_connect"]}])
def test_it_is_refused_while_a_running_broker_may_know_the_source_even_an_excused_one(lost, read):
    lost.broker["started_with"] = read
    lost.variables["excused_brokers"] = ["b1", "1"]
    assert lost.refusal().startswith("b1: ")

    lost.broker["started_at"] = None
    assert lost.refusal() == ""


def test_afterwards_no_run_needs_the_variable_and_the_fence_outlasts_the_cleanup(promoted):
    assert promoted.refusal("verify") == ""
    assert status(promoted) == (True, "verify")

    for dest in promoted.dests.values():
        dest.update(cleaned=True, keeps_fence=True)
    assert status(promoted) == (True, None)

    promoted.dests["d2"]["fenced"] = False
    assert status(promoted) == (False, "phase3")
    assert "d2" in plans.for_cutover(promoted.situation()).to_fence


def test_a_source_that_returns_is_to_be_sealed_and_only_then_may_the_fence_go(promoted):
    for dest in promoted.dests.values():
        dest.update(cleaned=True, keeps_fence=True)
    promoted.source = promoted.found[0]

    assert status(promoted) == (False, "phase3")
    assert "It has returned" in promoted.refusal("verify")
    assert promoted.refusal() == ""

    promoted.source["sealed"] = True
    assert status(promoted) == (True, "cleanup")
    assert not promoted.situation().keeps_fence
