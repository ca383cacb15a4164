"""A dest's newest attempt at the cutover, as its journal and its processes show it."""

from __future__ import annotations

from pathlib import Path

from .._core.errors import MigrationError
from .._dest.config import DestConfig, is_voter
from .._dest.server import Dest
from .._host import processes
from .._host.journal import Event, attempts, has_open_cutover, newest, rehearsal_stage
from .._zookeeper import four_letters
from . import settlement
from .plan import AttemptFacts, Cause, CutoverPlan
from .protocol import State


class Attempt:
    def __init__(self, dest: Dest) -> None:
        self._dest = dest
        # Before the journal: a guard that is seen gone has written all that it ever will.
        self.guard = guard_processes(dest)
        events = dest.journal.events()
        so_far = attempts(events)
        self._events = so_far[-1] if so_far else []
        self.plan: CutoverPlan = self.last("armed").get("plan", {})
        self._is_open = has_open_cutover(events)
        self._causes: dict[int, Cause] = {
            each[0]["plan"]["attempt"]: event["cause"]
            for each in so_far
            for event in each
            if event["event"] == "state" and event.get("cause")
        }
        self.is_known_here = bool(events)

    def last(self, *names: str) -> Event:
        return newest(self._events, *names)

    def has_raised_epoch(self) -> bool:
        """Whether it has taken part in an election as a voter."""
        before = newest([event for event in self._events if "accepted_epoch" in event], "state")
        return bool(before) and is_voter(self._dest) and self._dest.store.accepted_epoch() > before["accepted_epoch"]

    def facts(self) -> AttemptFacts:
        state = self.last("state").get("state", State.ARMED.value)
        ready = newest([event for event in self._events if event.get("state") == State.READY], "state")
        outcome = self.last("settled", "finished").get("outcome")
        if not outcome and state == State.UNDONE:
            outcome = settlement.UNDONE
        elif not outcome and ready and is_voter(self._dest) and self._dest.mode() in four_letters.VOTER_MODES:
            outcome = settlement.PROMOTED
        verdict = self.last("verdict")
        troubles = [event["trouble"] for event in self._events if event.get("trouble")]
        return AttemptFacts(
            attempt=self.plan.get("attempt", 0),
            size=len(self.plan.get("dest_servers", ())),
            state=state,
            guard_running=bool(self.guard),
            raised_epoch=bool(ready) and self.has_raised_epoch(),
            round=self.last("frozen").get("round", 0),
            verdict=settlement.Verdict(round=verdict["round"], outcome=verdict["outcome"]) if verdict else None,
            outcome=outcome,
            finished=not self._is_open,
            carried_out=bool(self.last("carried_out")),
            plan=self.plan or None,
            last_zxid=ready.get("last_zxid"),
            seconds=self.last("finished").get("seconds"),
            troubles=list(dict.fromkeys(troubles)),
            causes=self._causes,
        )


def refuse_unless_reversible(dest: Dest) -> None:
    attempt = Attempt(dest).facts()
    if attempt["outcome"] == settlement.PROMOTED or DestConfig(dest).last("made_participant"):
        raise MigrationError("This host has been promoted, and there is no way back: it would splice two histories.")
    if not attempt["finished"] and not attempt["carried_out"]:
        raise MigrationError("A cutover is still open on this host. Run --tags phase3 or rollback to settle it.")
    if rehearsal_stage(dest.journal.events()) == "rehearsing":
        raise MigrationError("A rehearsal is still open on this host. Run --tags phase1 or rollback to end it.")


def guard_program(dest: Dest) -> Path:
    return dest.journal.directory / "guard.pyz"


def guard_processes(dest: Dest) -> list[processes.Process]:
    return processes.with_last_argument(str(guard_program(dest)))


def kill_guard(dest: Dest) -> None:
    for guard in guard_processes(dest):
        guard.kill()
