"""The explorations can fail: each plausible mistake in the protocol breaks the promise that it should."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import protocol, settlement
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import (
    Place,
    Role,
    State,
    Step,
    places,
)
from model.model_faults import explore_guards, explore_settling
from model.model_host import Violation
from model.model_prompt import explore_prompt, require_service

SIZE = 3
NO_STANDBY, WITH_STANDBY = places(SIZE, 0), places(SIZE, 2)


def assert_broken(promise, hosts=NO_STANDBY, rounds=2):
    with pytest.raises(Violation, match=f"^{promise}"):
        guards = explore_guards(hosts)
        require_service(explore_prompt(hosts, faults=1)[1])
        explore_settling(SIZE, guards, rounds)


@pytest.mark.parametrize(
    ("state", "when", "then", "promise"),
    [
        pytest.param(State.READY, lambda heard, alarm: alarm, State.UNDONE, "P3", id="undo alone after READY"),
        pytest.param(State.COMMIT, lambda heard, alarm: alarm, State.ABORT, "P3", id="vote twice"),
        pytest.param(State.ABORT, lambda heard, alarm: True, State.UNDONE, "P3", id="undo on one ABORT"),
        pytest.param(
            State.READY,
            lambda heard, alarm: heard[State.READY] == 2,
            State.COMMIT,
            "P2",
            id="commit on a majority of READY",
        ),
        pytest.param(State.DRAINED, lambda heard, alarm: not alarm, State.READY, "P2", id="a partial mark"),
        pytest.param(
            State.READY,
            lambda heard, alarm: heard[State.READY] == SIZE,
            State.COMMIT,
            "Liveness",
            id="commit despite an ABORT",
        ),
    ],
)
def test_a_wrong_decision_is_caught(monkeypatch, state, when, then, promise):
    decide = protocol.decide

    def mutant(own, heard, place, *, may_go_on, alarm):
        if own is state and when(heard, alarm):
            return then
        return decide(own, heard, place, may_go_on=may_go_on, alarm=alarm)

    monkeypatch.setattr(protocol, "decide", mutant)
    assert_broken(promise)


@pytest.mark.parametrize(
    ("role", "state", "awaited", "promise"),
    [
        pytest.param(Role.STANDBY, State.STOPPED, {State.STOPPED: 2}, "P2", id="load out of turn"),
        pytest.param(Role.HOLDER, State.ARMED, {State.ARMED: SIZE}, "P2", id="block before the standby is frozen"),
    ],
)
def test_going_on_too_early_is_caught(monkeypatch, role, state, awaited, promise):
    way_to_ready = protocol.way_to_ready

    def mutant(place):
        way = way_to_ready(place)
        return {**way, state: (way[state][0], awaited)} if place.role is role else way

    monkeypatch.setattr(protocol, "way_to_ready", mutant)
    assert_broken(promise, WITH_STANDBY)


@pytest.mark.parametrize(
    ("role", "state", "step", "promise"),
    [
        (Role.RESTARTER, State.DRAINED, Step.BLOCK_CLIENTS, "P2"),
        (Role.RESTARTER, State.READY, Step.HIDE_MYID, "P[23]"),
        (Role.RESTARTER, State.READY, Step.STOP, "P2"),
        (Role.RESTARTER, State.READY, Step.RECORD, "P3"),
        (Role.RESTARTER, State.COMMIT, Step.VOTER_CONFIG, "P3"),
        (Role.RESTARTER, State.UNDONE, Step.HIDE_MYID, "Liveness"),
        (Role.STANDBY, State.STOPPED, Step.STOP, "P2"),
        (Role.STANDBY, State.FROZEN, Step.HIDE_MYID, "P2"),
        (Role.STANDBY, State.FROZEN, Step.FREEZE, "P2"),
        (Role.STANDBY, State.READY, Step.RECORD, "P3"),
        (Role.HOLDER, State.READY, Step.KILL, "P2"),
        (Role.HOLDER, State.READY, Step.HIDE_MYID, "P[23]"),
        (Role.HOLDER, State.PROMOTED, Step.SET_DATA_ASIDE, "P2"),
    ],
)
def test_a_step_put_off_to_the_end_is_caught(monkeypatch, role, state, step, promise):
    others = (other for other in protocol.STEPS[role][state] if other is not step)
    monkeypatch.setitem(protocol.STEPS[role], state, (*others, step))
    assert_broken(promise, NO_STANDBY if role is Role.RESTARTER else WITH_STANDBY)


def test_a_freeze_before_myid_is_hidden_is_caught(monkeypatch):
    """A supervisor could put a new voter in the frozen one's place."""
    hide, freeze, *rest = protocol.STEPS[Role.STANDBY][State.FROZEN]
    monkeypatch.setitem(protocol.STEPS[Role.STANDBY], State.FROZEN, (freeze, hide, *rest))
    assert_broken("P2", WITH_STANDBY)


def test_a_thaw_before_the_vote_is_caught(monkeypatch):
    """An epoch raised since READY would no longer mean that the attempt must go forward."""
    steps = protocol.STEPS[Role.STANDBY][State.READY]
    monkeypatch.setitem(protocol.STEPS[Role.STANDBY], State.READY, (*steps, Step.THAW))
    assert_broken("P3", WITH_STANDBY)


def test_a_frozen_voter_that_outlives_settling_is_caught(monkeypatch):
    steps = protocol.STEPS[Role.STANDBY][State.PROMOTED]
    monkeypatch.setitem(protocol.STEPS[Role.STANDBY], State.PROMOTED, [each for each in steps if each is not Step.THAW])
    assert_broken("Liveness", WITH_STANDBY, rounds=1)


def test_a_standby_that_is_no_majority_is_caught():
    """The holders could then elect one of themselves, with no data."""
    assert_broken("P2", [Place(SIZE, 1), Place(SIZE, 1), Place(SIZE, 1, turn=0)])


@pytest.mark.parametrize("step", settlement.HALT)
def test_half_a_halt_is_caught(monkeypatch, step):
    monkeypatch.setattr(settlement, "HALT", (step,))
    assert_broken("P3", rounds=1)


@pytest.mark.parametrize(
    ("function", "misread", "promise"),
    [
        ("choose", {"verdict": None}, "P3"),
        ("choose", {"raised_epoch": False}, "P3"),
        ("choose", {"raised_epoch": True}, "P3"),
        ("proven_outcome", {"guard_running": False}, "P3"),
        ("proven_outcome", {"size": 1}, "P3"),
        ("proven_outcome", {"verdict": None}, "Liveness"),
        ("next_round", {"round": 0}, "P3"),
    ],
    ids=str,
)
def test_settling_that_misreads_the_reports_is_caught(monkeypatch, function, misread, promise):
    real = getattr(settlement, function)
    monkeypatch.setattr(settlement, function, lambda reports, *rest: real([r | misread for r in reports], *rest))
    assert_broken(promise)
