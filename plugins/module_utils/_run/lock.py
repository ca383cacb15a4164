"""Keeps two runs from interleaving, without letting a dead one block the next.

A dest holds the id of the run that last worked on it. That run counts as alive while one of its
modules runs here, and for `LEASE_SECONDS` after that or after its controller's last renewal.
A run that has lost the lock fails at its next step.
"""

from __future__ import annotations

import fcntl
import shlex
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple, TextIO

from .._core.errors import MigrationError
from .._host.journal import Journal, has_open_cutover, rehearsal_stage
from .._host.waiting import wait_for

LEASE_SECONDS = 30

_DIRECTORY = Path("/run/zk_migration")
_HOLDER = _DIRECTORY / "holder"
_STEPS = _DIRECTORY / "steps"


class Holder(NamedTuple):
    run_id: str
    last_seen: float
    is_working: bool


class HeldByAnother(MigrationError):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"Another run is at work: {run_id}. Wait for it to end, or stop it, then run again.")


def renewal(run_id: str) -> str:
    """A shell command with which a run that holds the lock shows that it lives."""
    return f"grep -qxF -- {shlex.quote(run_id)} {_HOLDER} && touch {_HOLDER}"


@contextmanager
def step(run_id: str) -> Iterator[None]:
    """Do one module's work as this run."""
    with _locked(_STEPS, fcntl.LOCK_SH):
        with _locked(_HOLDER, fcntl.LOCK_EX) as file:
            if (current := file.read()) not in ("", run_id):
                raise HeldByAnother(current)
            file.truncate(0)
            file.write(run_id)
        try:
            yield
        finally:
            with _locked(_HOLDER, fcntl.LOCK_EX) as file:
                if file.read() == run_id:
                    _HOLDER.touch()


def holder() -> Holder | None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        run_id = file.read()
        return Holder(run_id, _HOLDER.stat().st_mtime, _is_working()) if run_id else None


def _has_lapsed(lease: Holder) -> bool:
    return not lease.is_working and time.time() - lease.last_seen > LEASE_SECONDS


def look(run_id: str, state_dir: str) -> tuple[Holder | None, bool, bool]:
    """Any other run that holds the lock and may be alive, and whether a cutover, or a rehearsal, is open here."""
    if (other := holder()) and (other.run_id == run_id or _has_lapsed(other)):
        release(other.run_id)
        other = None
    events = [] if other else Journal(state_dir, "dest").events()
    return other, has_open_cutover(events), rehearsal_stage(events) is not None


def outwait(first: Holder, *, has_died: bool) -> str | None:
    """Clear another run's lock once it has lapsed. Returns the refusal if that run proves to be alive."""

    def awaited() -> str | None:
        if not (now := holder()):
            return None
        if now.run_id != first.run_id or (not has_died and (now.is_working or now.last_seen != first.last_seen)):
            raise HeldByAnother(now.run_id)
        is_free = not now.is_working if has_died else _has_lapsed(now)
        return None if is_free else f"proof that this run has ended: {first.run_id}"

    try:
        wait_for(awaited)
    except HeldByAnother as error:
        return str(error)
    release(first.run_id)
    return None


def release(run_id: str) -> None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        if file.read() == run_id:
            file.truncate(0)


def _is_working() -> bool:
    try:
        with _locked(_STEPS, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True


@contextmanager
def _locked(path: Path, operation: int) -> Iterator[TextIO]:
    _DIRECTORY.mkdir(mode=0o700, exist_ok=True)
    with path.open("a+") as file:
        fcntl.flock(file, operation)
        file.seek(0)
        yield file
