"""The cutover's protocol: what a guard decides, and what it does in each state.

docs/cutover.md explains why it is safe. The tests explore it exhaustively, from these very tables.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import Mapping


class State(str, Enum):
    ARMED = "ARMED"
    DRAINED = "DRAINED"
    READY = "READY"
    COMMIT = "COMMIT"
    ABORT = "ABORT"
    PROMOTED = "PROMOTED"
    UNDONE = "UNDONE"


class Step(Enum):
    BLOCK_CLIENTS = auto()
    READ_ZXID = auto()
    SEVER = auto()
    HIDE_MYID = auto()
    STOP = auto()
    CHECK = auto()
    RECORD = auto()
    TELL = auto()
    VOTER_CONFIG = auto()
    SHOW_MYID = auto()
    START = auto()
    ADMIT_CLIENTS = auto()
    STOP_VOTER = auto()
    OBSERVER_CONFIG = auto()
    RECONNECT = auto()


# A host is in a state once it has told the others. A step that fails before that raises the alarm.
STEPS: Mapping[State, tuple[Step, ...]] = {
    State.ARMED: (Step.TELL,),
    State.DRAINED: (Step.BLOCK_CLIENTS, Step.READ_ZXID, Step.TELL, Step.RECORD),
    State.READY: (Step.SEVER, Step.HIDE_MYID, Step.STOP, Step.CHECK, Step.RECORD, Step.TELL),
    State.COMMIT: (Step.TELL, Step.VOTER_CONFIG, Step.SHOW_MYID, Step.START, Step.RECORD),
    State.ABORT: (Step.TELL, Step.RECORD),
    State.PROMOTED: (
        Step.TELL,
        Step.VOTER_CONFIG,
        Step.SHOW_MYID,
        Step.ADMIT_CLIENTS,
        Step.START,
        Step.RECORD,
    ),
    State.UNDONE: (
        Step.TELL,
        Step.HIDE_MYID,
        Step.STOP_VOTER,
        Step.OBSERVER_CONFIG,
        Step.SHOW_MYID,
        Step.RECONNECT,
        Step.ADMIT_CLIENTS,
        Step.START,
        Step.RECORD,
    ),
}

FINAL = (State.PROMOTED, State.UNDONE)


def decide(state: State, heard: Mapping[State, int], size: int, *, caught_up: bool, alarm: bool) -> State:
    """The state that a guard enters next; its own if it must wait.

    `heard` counts, for each state, the hosts known to have announced it at any time, this one included.
    `caught_up` says that this host's log reaches the mark, and `alarm` that its timer fired or a step failed.
    """

    def anyone(announced: State) -> bool:
        return heard.get(announced, 0) > 0

    def majority(announced: State) -> bool:
        return heard.get(announced, 0) > size // 2

    def everyone(announced: State) -> bool:
        return heard.get(announced, 0) == size

    if state in FINAL:
        return state
    if anyone(State.UNDONE) or majority(State.ABORT):
        return State.UNDONE
    if anyone(State.PROMOTED) or majority(State.COMMIT):
        return State.PROMOTED
    if state in (State.ARMED, State.DRAINED) and alarm:
        return State.UNDONE
    if state is State.ARMED and everyone(State.ARMED):
        return State.DRAINED
    if state is State.DRAINED and everyone(State.DRAINED) and caught_up:
        return State.READY
    # Follow a vote that has been cast, so that the loss of one host leaves no tie.
    if state is State.READY and (anyone(State.COMMIT) or (everyone(State.READY) and not anyone(State.ABORT))):
        return State.COMMIT
    if state is State.READY and (anyone(State.ABORT) or alarm):
        return State.ABORT
    return state
