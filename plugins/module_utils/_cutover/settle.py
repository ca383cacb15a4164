"""One dest's part in settling an attempt that the guards left open."""

from __future__ import annotations

from typing import Any, Callable, Sequence

from .._core.errors import MigrationError
from .._dest.server import Dest
from .._host.journal import Journal
from .._host.layouts import ZOOKEEPER, Overrides
from . import settlement
from .attempt import Attempt, kill_guard
from .plan import AttemptFacts
from .protocol import Step
from .switch import Switch


def take(overrides: Overrides, step: Callable[..., object], *args: object) -> tuple[Any, AttemptFacts] | None:
    """One step's result, and where the attempt stands after it. None on a host that we have never changed."""
    if not Journal(overrides.state_dir, ZOOKEEPER.role).events():
        return None
    dest = Dest(overrides)
    with dest.journal.turn():
        return step(dest, *args), Attempt(dest).facts()


def halt(dest: Dest, reports: Sequence[settlement.AttemptStatus]) -> int | None:
    """Unless the outcome is proven, let nothing here move until one is, a reboot included. Returns the round."""
    round_ = settlement.next_round(reports)
    if round_ is None or settlement.proven_outcome(reports) or not _is_open(dest, reports):
        return None
    kill_guard(dest)
    attempt = Attempt(dest)
    facts = attempt.facts()
    if facts["outcome"]:
        # A voter that serves now may stop serving once the others are halted.
        dest.journal.record("settled", outcome=facts["outcome"])
    if facts["outcome"] or facts["round"] >= round_:
        return None
    switch = Switch(dest, attempt.plan)
    for step in settlement.HALT:
        switch.take(step)
    # The event has the name that the first release gave it.
    dest.journal.record("frozen", round=round_)
    return round_


def decide(dest: Dest, reports: Sequence[settlement.AttemptStatus], round_: int | None) -> bool:
    """`round_` is the one in which this run halted this host."""
    if round_ is None or settlement.proven_outcome(reports) or Attempt(dest).facts()["round"] != round_:
        return False
    if verdict := settlement.choose(reports, round_):
        dest.journal.record("verdict", **verdict)
    return verdict is not None


def carry_out(dest: Dest, reports: Sequence[settlement.AttemptStatus]) -> bool:
    """Bring files and rules to their last form, and start the server. Its failing to start is journalled."""
    outcome = settlement.proven_outcome(reports)
    if outcome is None or not _is_open(dest, reports):
        return False
    attempt = Attempt(dest)
    kill_guard(dest)
    dest.journal.record("settled", outcome=outcome)
    switch = Switch(dest, attempt.plan)
    switch.stage()
    for step in settlement.steps_to(outcome, switch.place.role):
        if step is Step.START:
            dest.journal.record("carried_out")
        try:
            switch.take(step)
        except MigrationError as error:
            if step is not Step.START:
                raise
            dest.journal.record("failed", trouble=str(error))
    return True


def confirm(dest: Dest) -> bool:
    """Wait for the server to serve. It is a step of its own, as a voter serves only once others do."""
    attempt = Attempt(dest)
    facts = attempt.facts()
    if facts["finished"] or not facts["outcome"]:
        return False
    Switch(dest, attempt.plan).confirm(facts["outcome"])
    return True


def _is_open(dest: Dest, reports: Sequence[settlement.AttemptStatus]) -> bool:
    """Whether this host has yet to finish the attempt that the reports are about."""
    own, latest = Attempt(dest).facts(), settlement.newest(reports)
    return latest is not None and own["attempt"] == latest["attempt"] and not own["finished"]
