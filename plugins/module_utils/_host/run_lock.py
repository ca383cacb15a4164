"""Keeps two runs from interleaving, without letting a dead one block the next.

A dest holds the id of the run that last worked on it. That run counts as alive while one of its
modules runs here, and for `LEASE_SECONDS` after. A run that has lost the lock fails at its next step.
"""

from __future__ import annotations

import fcntl
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple, TextIO

from .._model.errors import MigrationError

LEASE_SECONDS = 30

_DIRECTORY = Path("/run/zk_migration")
_HOLDER = _DIRECTORY / "holder"
_STEPS = _DIRECTORY / "steps"


class Holder(NamedTuple):
    run_id: str
    last_seen: float
    is_working: bool


def refusal(run_id: str) -> MigrationError:
    return MigrationError(
        f"Another run is at work: {run_id}. Wait for it to end, or stop it, then run again."
    )


@contextmanager
def step(run_id: str) -> Iterator[None]:
    """Do one module's work as this run."""
    with _locked(_STEPS, fcntl.LOCK_SH):
        _renew(run_id)
        try:
            yield
        finally:
            _renew(run_id)


def holder() -> Holder | None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        run_id = file.read()
        return Holder(run_id, _HOLDER.stat().st_mtime, _is_working()) if run_id else None


def has_lapsed(lease: Holder) -> bool:
    return not lease.is_working and time.time() - lease.last_seen > LEASE_SECONDS


def release(run_id: str) -> None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        if file.read() == run_id:
            file.truncate(0)


def _renew(run_id: str) -> None:
    with _locked(_HOLDER, fcntl.LOCK_EX) as file:
        if (current := file.read()) not in ("", run_id):
            raise refusal(current)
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
