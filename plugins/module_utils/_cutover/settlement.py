"""Ending an attempt that the guards left open, from what the dests that can be reached report.

Mostly one report proves the outcome. When none does, a run halts a majority, chooses from what they
then report, and has a majority record that choice before it acts: a round of Paxos, so that a run
that dies half-way cannot be contradicted by the next, which may reach other hosts.
"""

from __future__ import annotations

from typing import Sequence, TypedDict, TypeVar

from .protocol import BEFORE_READY, STEPS, Role, State, Step

PROMOTED = "promoted"
UNDONE = "undone"

# What a run does on a host once it has killed the guard. It journals the round after.
HALT = (Step.HIDE_MYID, Step.STOP)

_NEVER_READY = (*BEFORE_READY, State.UNDONE)


class Verdict(TypedDict):
    round: int
    outcome: str


class AttemptStatus(TypedDict):
    """Where one dest stands in its newest attempt."""

    attempt: int  # 0 before the first
    size: int  # of the ensemble that the attempt would form
    state: str  # the last that its guard journalled
    guard_running: bool
    raised_epoch: bool  # as a voter: a quorum of voters may have served
    round: int  # the last in which it was halted
    verdict: Verdict | None
    outcome: str | None  # known for good
    finished: bool  # and this host was seen serving accordingly


S = TypeVar("S", bound=AttemptStatus)


def steps_to(outcome: str, role: Role) -> list[Step]:
    """What a run does on a host once it has killed the guard, and journalled the outcome."""
    steps = (Step.SEVER, *STEPS[role][State.PROMOTED]) if outcome == PROMOTED else STEPS[role][State.UNDONE]
    return [step for step in steps if step not in (Step.TELL, Step.RECORD)]


def newest(reports: Sequence[S]) -> S | None:
    return max((r for r in reports if r["attempt"]), key=lambda r: r["attempt"], default=None)


def proven_outcome(reports: Sequence[AttemptStatus]) -> str | None:
    """The newest attempt's outcome, if it can be told without stopping anything."""
    current = _current(reports)
    if outcome := next((report["outcome"] for report in current if report["outcome"]), None):
        return outcome
    verdicts = [report["verdict"] for report in current if report["verdict"]]
    if chosen := next((verdict for verdict in verdicts if _is_majority(verdicts.count(verdict), current)), None):
        return chosen["outcome"]
    never_ready = any(r["state"] in _NEVER_READY and not r["guard_running"] for r in current)
    return UNDONE if never_ready else None


def next_round(reports: Sequence[AttemptStatus]) -> int | None:
    """The round in which to halt these hosts; None if they are too few to settle anything."""
    current = _current(reports)
    return 1 + max(report["round"] for report in current) if _is_majority(len(current), current) else None


def choose(reports: Sequence[AttemptStatus], round_: int) -> Verdict | None:
    """The verdict for the hosts halted in this round to record; None if they are too few."""
    halted = [report for report in _current(reports) if report["round"] == round_]
    if not _is_majority(len(halted), halted):
        return None
    earlier = [report["verdict"] for report in halted if report["verdict"]]
    if earlier:
        return Verdict(round=round_, outcome=max(earlier, key=lambda verdict: verdict["round"])["outcome"])
    return Verdict(round=round_, outcome=PROMOTED if any(r["raised_epoch"] for r in halted) else UNDONE)


def _current(reports: Sequence[AttemptStatus]) -> list[AttemptStatus]:
    """A host that shows an older attempt proves nothing: the call that arms it may still be on its way."""
    latest = newest(reports)
    return [report for report in reports if latest and report["attempt"] == latest["attempt"]]


def _is_majority(count: int, current: Sequence[AttemptStatus]) -> bool:
    return bool(current) and count > current[0]["size"] // 2
