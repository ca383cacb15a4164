"""The cutover's protocol: what a guard decides, and what it does in each state.

docs/cutover.md explains why it is safe. The tests explore it exhaustively, from these very tables.
"""

from __future__ import annotations

from enum import Enum, auto
from typing import Mapping, NamedTuple


class State(str, Enum):
    ARMED = "ARMED"
    DRAINED = "DRAINED"
    # Only a standby passes through these three.
    STOPPED = "STOPPED"
    LOADING = "LOADING"
    FROZEN = "FROZEN"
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
    KILL = auto()
    STOP = auto()
    CHECK = auto()
    RECORD = auto()
    TELL = auto()
    FREEZE = auto()
    OPEN_ELECTION_PORT = auto()
    CHECK_FROZEN = auto()
    THAW = auto()
    SET_DATA_ASIDE = auto()
    VOTER_CONFIG = auto()
    SHOW_MYID = auto()
    START = auto()
    ADMIT_CLIENTS = auto()
    STOP_VOTER = auto()
    OBSERVER_CONFIG = auto()
    RECONNECT = auto()


class Role(str, Enum):
    STANDBY = "standby"  # restarts as a voter before the window, and waits frozen
    HOLDER = "holder"  # serves Kafka meanwhile, and joins the new ensemble empty
    RESTARTER = "restarter"  # every dest of an attempt that has no standby


class Place(NamedTuple):
    """One dest's place in an attempt."""

    size: int
    standby_size: int = 0
    turn: int | None = None  # on a standby: how many others must be frozen before it starts as a voter

    @property
    def role(self) -> Role:
        if not self.standby_size:
            return Role.RESTARTER
        return Role.HOLDER if self.turn is None else Role.STANDBY


def places(size: int, standby_size: int) -> list[Place]:
    """The holders', and then the standby's. A minority takes its turn at a time, so that no quorum can form."""
    minority = (size - 1) // 2
    turns = [None] * (size - standby_size) + [rank - rank % minority for rank in range(standby_size)]
    return [Place(size, standby_size, turn) for turn in turns]


# A host is in a state once it has told the others. A step that fails before that raises the alarm.
_CUT_OFF = (Step.SEVER, Step.HIDE_MYID, Step.STOP, Step.CHECK, Step.RECORD, Step.TELL)
_VOTE = (Step.VOTER_CONFIG, Step.SHOW_MYID, Step.START, Step.RECORD)
_SERVE = (Step.VOTER_CONFIG, Step.SHOW_MYID, Step.ADMIT_CLIENTS, Step.START, Step.RECORD)
_COMMON = {
    State.ARMED: (Step.TELL,),
    State.DRAINED: (Step.BLOCK_CLIENTS, Step.READ_ZXID, Step.TELL, Step.RECORD),
    State.ABORT: (Step.TELL, Step.RECORD),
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
STEPS: Mapping[Role, Mapping[State, tuple[Step, ...]]] = {
    Role.RESTARTER: {
        **_COMMON,
        State.READY: _CUT_OFF,
        State.COMMIT: (Step.TELL, *_VOTE),
        State.PROMOTED: (Step.TELL, *_SERVE),
    },
    Role.STANDBY: {
        **_COMMON,
        State.STOPPED: _CUT_OFF,
        State.LOADING: (Step.TELL, Step.RECORD, Step.VOTER_CONFIG, Step.SHOW_MYID, Step.START),
        State.FROZEN: (Step.HIDE_MYID, Step.FREEZE, Step.OPEN_ELECTION_PORT, Step.RECORD, Step.TELL),
        State.READY: (Step.CHECK_FROZEN, Step.RECORD, Step.TELL),
        State.COMMIT: (Step.TELL, Step.THAW, *_VOTE),
        State.PROMOTED: (Step.TELL, Step.THAW, *_SERVE),
    },
    Role.HOLDER: {
        **_COMMON,
        # Its data is of no further use, so the standby need not wait while its JVM is torn down.
        State.READY: (Step.HIDE_MYID, Step.KILL, Step.CHECK, Step.RECORD, Step.TELL, Step.STOP, Step.SEVER),
        State.COMMIT: (Step.TELL, Step.RECORD),
        State.PROMOTED: (Step.TELL, Step.SET_DATA_ASIDE, *_SERVE),
    },
}

# Without this host's READY nobody commits.
BEFORE_READY = (State.ARMED, State.DRAINED, State.STOPPED, State.LOADING, State.FROZEN)
FINAL = (State.PROMOTED, State.UNDONE)


def decide(state: State, heard: Mapping[State, int], place: Place, *, may_go_on: bool, alarm: bool) -> State:
    """The state that a guard enters next; its own if it must wait.

    `heard` counts, for each state, the hosts known to have announced it at any time, this one included.
    `may_go_on` says that what it awaits on its own host is there, such as a log that reaches the mark.
    `alarm` says that its timer fired or a step failed.
    """

    def anyone(announced: State) -> bool:
        return heard[announced] > 0

    def majority(announced: State) -> bool:
        return heard[announced] > place.size // 2

    if state in FINAL:
        return state
    if anyone(State.UNDONE) or majority(State.ABORT):
        return State.UNDONE
    if anyone(State.PROMOTED) or majority(State.COMMIT):
        return State.PROMOTED
    if state in BEFORE_READY and alarm:
        return State.UNDONE
    if state in BEFORE_READY:
        following, awaited = way_to_ready(place)[state]
        return following if may_go_on and all(heard[each] >= count for each, count in awaited.items()) else state
    if state is not State.READY:
        return state
    # Follow a vote that has been cast, so that the loss of one host leaves no tie.
    if anyone(State.COMMIT) or (heard[State.READY] == place.size and not anyone(State.ABORT)):
        return State.COMMIT
    return State.ABORT if anyone(State.ABORT) or alarm else state


def way_to_ready(place: Place) -> Mapping[State, tuple[State, Mapping[State, int]]]:
    """For each state, the next, and how many hosts must first have announced which states."""
    size, standby, turn = place
    if turn is None:
        return {
            State.ARMED: (State.DRAINED, {State.ARMED: size, State.FROZEN: standby}),
            State.DRAINED: (State.READY, {State.DRAINED: size}),
        }
    return {
        State.ARMED: (State.DRAINED, {State.ARMED: size}),
        State.DRAINED: (State.STOPPED, {}),
        State.STOPPED: (State.LOADING, {State.STOPPED: standby, State.FROZEN: turn}),
        State.LOADING: (State.FROZEN, {}),
        # No standby is READY before this, so the first that it counts are all the holders.
        State.FROZEN: (State.READY, {State.READY: size - standby}),
    }
