"""The rehearsal, on the controller. No trouble on a dest ends the run before every dest has been taken back."""

from __future__ import annotations

from typing import Any, Callable

from .._core.errors import or_problem, refuse_for
from .._dest.remote import RemoteDest
from .._dest.server import Dest
from .._host.waiting import Stopwatch
from .._run.run import Note, Result, Run
from . import voter
from .plan import RehearsalPlan, Timings, verdict

REHEARSAL: Note[RehearsalPlan] = Note("rehearsal")
# What each dest answered to each step. A text says what went wrong there.
PREPARED: Note[str | None] = Note("rehearsal-prepared")
STARTED: Note[str | None] = Note("rehearsal-started")
TIMED: Note[Timings | str] = Note("rehearsal-timed")
ENDED: Note[bool | str] = Note("rehearsal-ended")
REJOINED: Note[str | None] = Note("rehearsal-rejoined")


def decide(run: Run, *, goal: str) -> Result:
    """The tag rehearse always rehearses. The phases do so only if none has passed with today's configs."""
    plan = run.shared(REHEARSAL)
    if is_due := plan.is_due or goal == "rehearse":
        refuse_for(plan.clients, "A rehearsal stops every dest, so none may have a client.")
    for note in (STARTED, TIMED):
        run.forget(note)
    return {"changed": is_due, "is_due": is_due and not run.check_mode}


def prepare(run: Run) -> Result:
    _take(run, PREPARED, voter.prepare, run.shared(REHEARSAL))
    return {"changed": True}


def start(run: Run) -> Result:
    """Not while a dest may still be an observer, whose answers in the election would name the source's leader."""
    if is_due := not _causes(run, PREPARED):
        _take(run, STARTED, Dest.start, run.settings.join_timeout)
    return {"changed": is_due}


def await_quorum(run: Run) -> None:
    if not _causes(run, PREPARED, STARTED):
        _take(run, TIMED, voter.await_quorum, run.shared(REHEARSAL), Stopwatch())


def end(run: Run) -> Result:
    _take(run, ENDED, voter.end, verdict({**run.kept(TIMED), **_causes(run, PREPARED, STARTED)}, len(run.play_hosts)))
    return {"changed": run.own(ENDED) is True}


def rejoin(run: Run) -> Result:
    """A rollback has no use for an observer. The survey that follows reports one that has not come back."""
    if is_due := run.own(ENDED) is True and "rollback" not in run.tags:
        _take(run, REJOINED, voter.rejoin, run.settings.join_timeout, Stopwatch())
    return {"changed": is_due}


def _take(run: Run, note: Note[Any], step: Callable[..., object], *args: object) -> None:
    run.keep(note, answer := or_problem(lambda: RemoteDest(run).call(step, *args)))
    if isinstance(answer, str):
        run.say(f"[{run.host}] {answer}")


def _causes(run: Run, *notes: Note[str | None]) -> dict[str, str]:
    return {host: cause for note in notes for host, cause in run.kept(note).items() if cause}
