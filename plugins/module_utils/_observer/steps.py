"""Joining, comparing and restoring the dests, on the controller."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator

from .._core.errors import MigrationError
from .._dest.remote import RemoteDest
from .._dest.server import Dest
from .._dest.zoo_cfg import Joined
from .._host.waiting import Stopwatch
from .._run.run import Note, Result, Run
from .._survey.situation import Situation
from .._survey.steps import SITUATION
from . import copies, leave
from .join import configure, time_restart

CLEARED: Note[bool] = Note("cleared")
# The dest whose turn it is, in a task that takes one at a time.
IN_TURN: Note[str | None] = Note("in-turn")


def clear(run: Run) -> Result | None:
    """All at once, as servers of an old ensemble would call on a new observer under the source's ids."""
    situation = run.shared(SITUATION)
    if run.host not in situation.dests_to_join or situation.hosts.dests[run.host].mode == "observer":
        return None
    run.keep(CLEARED, True)
    return make_observer(RemoteDest(run), situation.joins[run.host], run.settings.join_timeout, start=False)


def join(run: Run) -> Result:
    if run.own(CLEARED) and not run.check_mode:
        with _turn(run):
            RemoteDest(run).call(Dest.await_observer, run.settings.join_timeout, Stopwatch())
    return {"changed": bool(run.own(CLEARED))}


def reconfigure(run: Run) -> Result | None:
    situation = run.shared(SITUATION)
    is_due = run.host in situation.dests_to_join and situation.hosts.dests[run.host].mode == "observer"
    return _restart(run, situation, afresh=False) if is_due else None


def refresh(run: Run) -> Result | None:
    situation = run.shared(SITUATION)
    is_due = run.host in situation.joins and situation.has_long_log(run.host)
    return _restart(run, situation, afresh=True) if is_due else None


def measure_restart(run: Run) -> Result:
    is_due = run.host == run.shared(SITUATION).dest_to_measure
    if is_due and not run.check_mode:
        RemoteDest(run).call(time_restart, run.settings.join_timeout)
    return {"changed": is_due}


def check_log(run: Run) -> None:
    situation = run.shared(SITUATION)
    if not situation.hosts.is_promoted and (source := situation.cluster.source):
        copies.check_logs({run.host: RemoteDest(run).call(Dest.last_zxid)}, source.zxid)


def compare(run: Run, *, goal: str) -> None:
    situation = run.shared(SITUATION)
    is_moot = (run.check_mode and situation.dests_to_join) or (goal == "phase2" and not situation.brokers_to_move)
    if not (is_moot or situation.hosts.is_promoted or situation.is_without_source):
        copies.compare_copies(run, situation.ensembles, with_owners=goal == "phase3", state_dir=run.settings.state_dir)


def restore(run: Run, *, start: bool) -> Result | None:
    situation, timeout = run.shared(SITUATION), run.settings.join_timeout
    if situation.brokers_to_return or not situation.hosts.dests[run.host].is_backed_up:
        return None
    return RemoteDest(run).call(leave.restore, start=start, timeout=timeout, check_mode=run.check_mode)


def make_observer(
    dest: RemoteDest, joined: Joined, timeout: int, *, start: bool = True, afresh: bool = False
) -> Result:
    check_mode = dest.run.check_mode
    result = dest.call(configure, joined, afresh=afresh, start=start, timeout=timeout, check_mode=check_mode)
    if start and not check_mode:
        dest.call(Dest.await_observer, timeout, Stopwatch())
    return result


def _restart(run: Run, situation: Situation, *, afresh: bool) -> Result:
    with _turn(run):
        return make_observer(RemoteDest(run), situation.joins[run.host], run.settings.join_timeout, afresh=afresh)


@contextmanager
def _turn(run: Run) -> Iterator[None]:
    """With `throttle`, Ansible goes on to the next host after one has failed. That would take two dests down."""
    if earlier := run.shared_if_any(IN_TURN):
        raise MigrationError(f"It was left alone, as {earlier} is not serving yet.")
    run.share(IN_TURN, run.host)
    yield
    run.share(IN_TURN, None)
