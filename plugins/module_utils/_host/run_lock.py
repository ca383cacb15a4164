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

from .._model.errors import MigrationError
from .waiting import SLICE_SECONDS, StillWaiting, poll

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
        _renew(run_id)
        try:
            yield
        finally:
            with _locked(_HOLDER, fcntl.LOCK_EX) as file:
                if file.read() == run_id:
                    _HOLDER.touch()


@contextmanager
def alone() -> Iterator[None]:
    """Wait for any other call that did the same: one whose connection broke may still be at work."""
    with _locked(_DIRECTORY / "alone", fcntl.LOCK_EX):
        yield


def holder() -> Holder | None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        run_id = file.read()
        return Holder(run_id, _HOLDER.stat().st_mtime, _is_working()) if run_id else None


def has_lapsed(lease: Holder) -> bool:
    return not lease.is_working and time.time() - lease.last_seen > LEASE_SECONDS


def outwait(lease: Holder, last_seen: float | None, *, is_dead: bool) -> None:
    """Clear another run's lock once it has lapsed. `last_seen` is from when this wait began."""
    began = last_seen or lease.last_seen

    def is_free() -> bool:
        current = holder()
        if current is None:
            return True
        if current.run_id != lease.run_id or (not is_dead and (current.is_working or current.last_seen != began)):
            raise HeldByAnother(current.run_id)
        return not current.is_working if is_dead else has_lapsed(current)

    if not poll(is_free, SLICE_SECONDS):
        raise StillWaiting(f"making sure that this run has ended: {lease.run_id}", last_seen=began)
    release(lease.run_id)


def release(run_id: str) -> None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        if file.read() == run_id:
            file.truncate(0)


def _renew(run_id: str) -> None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        if (current := file.read()) not in ("", run_id):
            raise HeldByAnother(current)
        file.truncate(0)
        file.write(run_id)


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
