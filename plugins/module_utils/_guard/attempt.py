"""A dest's newest attempt at the cutover, as its journal and its processes show it."""

from __future__ import annotations

from pathlib import Path

from .._host import four_letters, processes
from .._host.dest import Dest
from .._host.dest_config import is_observer_form
from .._host.journal import Event, has_open_cutover
from .._host.processes import Process
from .._model import settlement
from .._model.facts import AttemptFacts
from .._model.order import Order
from .._model.protocol import State
from .._model.secrets import without_output
from .._model.settlement import Verdict


class Attempt:
    def __init__(self, dest: Dest) -> None:
        self._dest = dest
        # Before the journal: a guard that is seen gone has written all that it ever will.
        self.guard = guard_process(dest)
        events = dest.journal.events()
        armed = [index for index, event in enumerate(events) if event["event"] == "armed"]
        self._events = events[armed[-1] :] if armed else []
        self._is_open = has_open_cutover(events)
        self.is_known_here = bool(events)

    @property
    def order(self) -> Order:
        order: Order = self._events[0]["order"]
        return order

    def last(self, *names: str, **fields: str) -> Event:
        """The newest event with one of these names and all of these fields; empty if there is none."""
        events = (event for event in reversed(self._events) if event["event"] in names)
        return next((event for event in events if fields.items() <= event.items()), {})

    def facts(self) -> AttemptFacts:
        state = self.last("state").get("state", State.ARMED.value)
        ready = self.last("state", state=State.READY.value)
        is_voter = bool(ready) and not is_observer_form(self._dest.config(), self._dest.myid())
        outcome = self.last("settled", "finished").get("outcome")
        if not outcome and state == State.UNDONE:
            outcome = settlement.UNDONE
        elif not outcome and is_voter and self._dest.mode() in four_letters.VOTER_MODES:
            outcome = settlement.PROMOTED
        verdict = self.last("verdict")
        troubles = [without_output(event["trouble"]) for event in self._events if event.get("trouble")]
        return AttemptFacts(
            attempt=self.order["attempt"] if self._events else 0,
            size=len(self.order["dest_servers"]) if self._events else 0,
            state=state,
            guard_running=self.guard is not None,
            raised_epoch=is_voter and self._dest.store.accepted_epoch() > ready["accepted_epoch"],
            round=self.last("frozen").get("round", 0),
            verdict=Verdict(round=verdict["round"], outcome=verdict["outcome"]) if verdict else None,
            outcome=outcome,
            finished=not self._is_open,
            carried_out=bool(self.last("carried_out")),
            order=self.order if self._events else None,
            last_zxid=ready.get("last_zxid"),
            seconds=self.last("finished").get("seconds"),
            troubles=list(dict.fromkeys(troubles)),
        )


def guard_program(dest: Dest) -> Path:
    return dest.journal.directory / "guard.pyz"


def guard_process(dest: Dest) -> Process | None:
    program = str(guard_program(dest))
    return next((process for process in processes.running(program) if process.argv[-1] == program), None)
