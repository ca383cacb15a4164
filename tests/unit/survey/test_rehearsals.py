"""When a rehearsal is due, and what it refuses, from made-up reports."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import checks, overview, plans
from unit.stand_ins import MadeUp
from unit.survey.made_up import IDS, ON_SOURCE, TOPOLOGY, server

PASSED = {"outcome": "passed", "election_seconds": 1.5, "write_seconds": 0.01, "causes": {}}


@pytest.fixture
def joined(reports):
    """At the end of phase 1."""
    connect = TOPOLOGY["source_connect"]
    reports.broker.update(connect=connect, started_with={"zookeeper.connect": connect})
    reports.registered["1"][1], reports.sessions = ON_SOURCE, {}
    servers = [server(number, name) for name, number in IDS.items()]
    for dest in reports.dests.values():
        dest["rehearsal"] = MadeUp(number=1, time=5, dest_servers=servers, is_open=False, verdict=PASSED, stands=True)
    return reports


def plan(reports):
    return plans.for_rehearsal(reports.situation())


def status(reports):
    return overview.overview(reports.situation(), is_verified=False)


def test_one_that_has_passed_is_not_repeated(joined):
    assert not plan(joined).is_due
    assert checks.shortfalls(joined.situation(), "phase1", ()) == []
    assert status(joined)["rehearsal"] == {"time": 5, **PASSED}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda dest: dest.update(rehearsal=None),
        lambda dest: dest["rehearsal"].update(stands=False),
        lambda dest: dest["rehearsal"].update(dest_servers=[server(41, "d1"), server(42, "d2"), server(43, "gone")]),
    ],
    ids=["a new host", "another config", "other peers"],
)
def test_one_dest_makes_it_due_and_phase2_is_not_refused_for_that(joined, spoil):
    spoil(joined.dests["d2"])

    assert (plan(joined).is_due, plan(joined).number) == (True, 2)
    assert "No rehearsal has passed" in joined.refusal("rehearsed")
    assert [each.where for each in checks.shortfalls(joined.situation(), "phase1", ())] == ["dest"]
    assert joined.refusal("phase2") == ""
    assert status(joined)["healthy"]


def test_a_failure_is_reported_with_its_cause(joined):
    for dest in joined.dests.values():
        dest["rehearsal"].update(stands=False, verdict=PASSED | {"outcome": "failed", "causes": {"d3": "It exits."}})

    assert joined.refusal("rehearsed") == "d3: The rehearsal failed here. It exits."
    assert not status(joined)["healthy"]


def test_once_a_broker_has_moved_none_is_due_and_none_may_run(reports):
    assert not plan(reports).is_due
    assert [client.partition(":")[0] for client in plan(reports).clients] == ["b1"]
    assert status(reports)["rehearsal"] is None


def test_any_other_client_of_a_dest_is_named(joined):
    joined.sessions[0x2A01] = {"address": "192.0.2.9", "timeout_ms": 4000}
    assert [client.partition(":")[0] for client in plan(joined).clients] == ["session 0x2a01 from 192.0.2.9"]


def test_an_open_one_stands_in_the_way_of_all_but_a_rollback(joined):
    joined.dests["d2"].update(serving=None, drift=["server.1"])
    joined.dests["d2"]["rehearsal"].update(is_open=True, stands=False)

    assert joined.refusal("preflight").startswith("d2: A rehearsal is open.")
    assert "Something else" not in joined.refusal("phase2")
    assert joined.refusal("rollback") == ""
