"""How every run begins: the request is checked, and a run that changes things takes the dests' locks."""

from __future__ import annotations

from contextlib import suppress

from .._core.errors import MigrationError, refuse_for
from . import lock, run_id
from .request import host_problems, tag_problems
from .run import LOCKS, Note, Result, Run

RUN_ID: Note[str] = Note("run-id")
# Whether each dest has yet to finish a cutover.
HAS_OPEN_CUTOVER: Note[bool] = Note("has-open-cutover")


def check_request(run: Run) -> None:
    """Ansible passes over an unknown tag and an empty group, and exits with success."""
    run.forget()
    problems = [*tag_problems(run.tags, run.skipped_tags), *host_problems(run.settings, run.groups, run.play_hosts)]
    refuse_for(problems, "Nothing was changed.")
    run.credentials()
    run.share(RUN_ID, run_id.of_this_run(run.tags))


def take_lock(run: Run) -> Result:
    """Clear the way for this run's calls, each of which takes the lock. The controller renews it in between."""
    refuse_for(tag_problems(run.tags, run.skipped_tags), "Nothing was changed.")
    if run.check_mode:
        return {"has_open_rehearsal": False}
    own, refusal, is_rehearsing = run.shared(RUN_ID), None, False
    # One dest in trouble must not keep the others from settling a cutover. The survey that follows reports it.
    with suppress(MigrationError):
        other, is_open, is_rehearsing = run.call(lock.look, own, run.settings.state_dir)
        if other and not (refusal := run.call(lock.outwait, other, has_died=run_id.has_died_here(other.run_id))):
            other, is_open, is_rehearsing = run.call(lock.look, own, run.settings.state_dir)
        run.keep(HAS_OPEN_CUTOVER, is_open)
    if refusal:
        raise MigrationError(refusal)
    run.keep(LOCKS, own)
    run.keep_renewing(own)
    return {"has_open_rehearsal": is_rehearsing}
