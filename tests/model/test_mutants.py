"""The explorations can fail: each plausible mistake in the protocol breaks the promise that it should."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import protocol, settlement
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import State, Step
from model.model_faults import explore_guards, explore_settling
from model.model_host import Violation
from model.model_prompt import explore_prompt, require_service

SIZE = 3


def assert_broken(promise, rounds=2):
    with pytest.raises(Violation, match=f"^{promise}"):
        guards = explore_guards(SIZE)
        require_service(explore_prompt(SIZE, faults=1)[1])
        explore_settling(SIZE, guards, rounds)


@pytest.mark.parametrize(
    ("state", "when", "then", "promise"),
    [
        pytest.param(State.READY, lambda heard, alarm: alarm, State.UNDONE, "P3", id="undo alone after READY"),
        pytest.param(State.COMMIT, lambda heard, alarm: alarm, State.ABORT, "P3", id="vote twice"),
        pytest.param(State.ABORT, lambda heard, alarm: True, State.UNDONE, "P3", id="undo on one ABORT"),
        pytest.param(
            State.READY,
            lambda heard, alarm: heard.get(State.READY) == 2,
            State.COMMIT,
            "P2",
            id="commit on a majority of READY",
        ),
        pytest.param(State.DRAINED, lambda heard, alarm: not alarm, State.READY, "P2", id="a partial mark"),
        pytest.param(
            State.READY,
            lambda heard, alarm: heard.get(State.READY) == SIZE,
            State.COMMIT,
            "Liveness",
            id="commit despite an ABORT",
        ),
    ],
)
def test_a_wrong_decision_is_caught(monkeypatch, state, when, then, promise):
    decide = protocol.decide

    def mutant(own, heard, size, *, caught_up, alarm):
        if own is state and when(heard, alarm):
            return then
        return decide(own, heard, size, caught_up=caught_up, alarm=alarm)

    monkeypatch.setattr(protocol, "decide", mutant)
    assert_broken(promise)


@pytest.mark.parametrize(
    ("state", "step", "promise"),
    [
        (State.DRAINED, Step.BLOCK_CLIENTS, "P2"),
        (State.READY, Step.HIDE_MYID, "P[23]"),
        (State.READY, Step.STOP, "P2"),
        (State.READY, Step.RECORD, "P3"),
        (State.COMMIT, Step.VOTER_CONFIG, "P3"),
        (State.UNDONE, Step.HIDE_MYID, "Liveness"),
    ],
)
def test_a_step_put_off_to_the_end_is_caught(monkeypatch, state, step, promise):
    others = (other for other in protocol.STEPS[state] if other is not step)
    monkeypatch.setitem(protocol.STEPS, state, (*others, step))
    assert_broken(promise)


@pytest.mark.parametrize("step", settlement.FREEZE)
def test_half_a_freeze_is_caught(monkeypatch, step):
    monkeypatch.setattr(settlement, "FREEZE", (step,))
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
