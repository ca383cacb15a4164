"""Restarting the broker on this host, in steps that each return soon and leave a trace in the journal.

A restart is `restarting` (the config is backed up), `stopping`, and then `started` or `abandoned`.
"""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import ExitStack, contextmanager
from typing import Any, Iterator, Sequence

from .._host import files
from .._host.broker import Broker
from .._host.install import Install
from .._host.journal import Event, Journal
from .._host.processes import Process
from .._host.run_lock import LEASE_SECONDS
from .._host.waiting import SLICE_SECONDS, StillWaiting, poll
from .._model.errors import MigrationError
from .._model.versions import USUAL_SESSION_TIMEOUT_MS
from . import restart_config
from .restart_config import Change

STAGES = ("restarting", "stopping", "started", "abandoned")

# A stop script that cannot do its job says so at once. One that waits for the broker is left to it.
_STOP_COMMAND_SECONDS = 1
_LAUNCH_SECONDS = 30
# ZooKeeper expires a session at its next tick, and the controller must then notice.
_EXPIRY_SECONDS = 4
# While the brokers' hosts wait they hold Ansible's forks, and nothing renews the run's lock.
_PROMPT_STOP_SECONDS = LEASE_SECONDS / 2


@contextmanager
def turn(journal: Journal) -> Iterator[None]:
    """One step at a time on a host: that of a killed run lives on, and may yet start the broker."""
    with ExitStack() as stack:
        if journal.directory.is_dir():
            descriptor = os.open(journal.directory, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def is_interrupted(journal: Journal) -> bool:
    """Whether a restart was begun and the broker has not been started since."""
    last = journal.last(*STAGES)
    return last is not None and last["event"] in ("restarting", "stopping")


def identity(process: Process | None) -> list[int] | None:
    return [process.pid, process.start_ticks] if process else None


def prepare(install: Install, change: Change, **details: Any) -> Event:
    """Back the config up. A restart that was interrupted keeps the backup that it began with."""
    journal = install.journal
    install.remember()
    keys = None if change.by_others else list(change.settings)
    overridden = sorted(Broker(install).overrides.keys() & change.settings.keys()) if change.by_others else []
    if is_interrupted(journal):
        begun = _last(journal, "restarting")
        backup, earlier_edit = begun["backup"], begun["earlier_edit"]
        overridden = overridden or begun["overridden"]
        keys = None if keys is None or begun["keys"] is None else sorted({*keys, *begun["keys"]})
    else:
        backup = str(files.back_up(install.config, journal.directory / "backups"))
        earlier_edit = restart_config.standing_edit(journal)
    journal.record("restarting", backup=backup, keys=keys, overridden=overridden, earlier_edit=earlier_edit, **details)
    return _last(journal, "restarting")


def stop(install: Install, change: Change, **details: Any) -> None:
    """Make the edit and ask the broker to stop. If either fails, leave all as it was."""
    restarting = prepare(install, change, **details)
    try:
        change.make(install, restarting)
        _ask_to_stop(install)
    except (MigrationError, OSError):
        if install.process():
            restart_config.restore(install, restarting)
            install.journal.record("abandoned")
        raise


def open_stop(journal: Journal) -> Event | None:
    """The request to stop, if the broker has not been started since."""
    last = journal.last(*STAGES)
    return last if last and last["event"] == "stopping" else None


def start(install: Install, stop_timeout: float, pause: float = 0) -> bool:
    """Start the broker once its old process has gone. False if there is no restart to finish."""
    if not (stopping := open_stop(install.journal)):
        return False
    if not poll(lambda: _has_ended(stopping), SLICE_SECONDS, 0.02):
        if time.time() - stopping["time"] > stop_timeout:
            raise MigrationError(
                "Kafka did not exit within zk_migration_roll_stop_timeout, and was not killed. "
                "Look at its log, then run again."
            )
        raise StillWaiting("Waiting for Kafka's process to exit.")
    time.sleep(pause)
    try:
        _launch(install)
    except MigrationError as error:
        _fall_back(install, str(error))
    return True


def revive(install: Install, stop_timeout: float) -> bool:
    """Start it with no word from ZooKeeper, which after an unclean stop keeps its registration for a session."""
    # A dest may have raised a shorter session to the usual one.
    session_ms = max(Broker(install).session_timeout_ms or 0, USUAL_SESSION_TIMEOUT_MS)
    return start(install, stop_timeout, pause=session_ms / 1000 + _EXPIRY_SECONDS)


def stops_promptly(journal: Journal) -> bool:
    """Wait for the old process to exit, but not for a slow one. False if there is no restart to finish."""
    if not (stopping := open_stop(journal)):
        return False
    return poll(lambda: _has_ended(stopping), stopping["time"] + _PROMPT_STOP_SECONDS - time.time(), 0.02)


def check_overrides(install: Install, change: Change) -> None:
    """After a start: the user's tasks were to change the command line, which could not be seen before."""
    keys = _last(install.journal, "restarting").get("overridden")
    if keys and install.process() and not setback(install.journal) and change.is_needed(install):
        raise MigrationError(
            f"Kafka has started again with the old --override of {', '.join(keys)}. Correct "
            "zk_migration_roll_edit_tasks, and run again."
        )


def watch(install: Install) -> bool:
    """If the process that we started has died, go back to the old config. True if that was needed."""
    started = install.journal.last(*STAGES)
    if not started or started["event"] != "started" or _is_alive(started["process"]):
        return False
    if started["setback"]:
        raise MigrationError(f"{started['setback']} It exited with that too. Mend it, start it, and run again.")
    _fall_back(install, "it exited before it had rejoined the cluster")
    return True


def setback(journal: Journal) -> str | None:
    """Why the last restart ended with the old config, if it did."""
    return (journal.last(*STAGES) or {}).get("setback")


def _ask_to_stop(install: Install) -> None:
    process = install.process()
    install.journal.record("stopping", process=identity(process), command=None)
    # A unit with no process may be between two crashes. A script would only fail.
    if process is None and not install.service.is_unit:
        return
    command = install.service.begin_stop()
    if install.service.is_unit or poll(command.has_ended, _STOP_COMMAND_SECONDS, 0.01):
        command.finish()
    else:
        install.journal.record("stopping", process=identity(process), command=identity(command.process()))


def _launch(install: Install, setback: str | None = None) -> None:
    # A supervisor may have started it already.
    if not install.process():
        install.service.start()
    process = poll(install.process, _LAUNCH_SECONDS, 0.02)
    if not process:
        raise MigrationError(f"no Kafka process with {install.config} appeared")
    install.journal.record("started", process=identity(process), setback=setback)


def _fall_back(install: Install, cause: str) -> None:
    restarting = _last(install.journal, "restarting")
    failure = f"Kafka failed to start ({cause.rstrip('.')}); its log says why."
    _ask_to_stop(install)
    stopping = _last(install.journal, "stopping")
    has_ended = poll(lambda: _has_ended(stopping), _LAUNCH_SECONDS)
    if restarting.get("was_down"):
        install.journal.record("abandoned")
        raise MigrationError(f"{failure} It was down before, so it keeps the new config. Run again to go on.")
    restart_config.restore(install, restarting)
    failure += " It has its old config back."
    try:
        if not has_ended:
            raise MigrationError("the failed process has not exited")
        _launch(install, failure)
    except MigrationError as error:
        raise MigrationError(f"{failure} It did not start with that either: {error}") from None


def _has_ended(stopping: Event) -> bool:
    # The stop script too: its last act may be to remove a pid file.
    return not _is_alive(stopping["process"]) and not _is_alive(stopping["command"])


def _is_alive(found: Sequence[int] | None) -> bool:
    return found is not None and Process(found[0], (), found[1]).is_alive()


def _last(journal: Journal, name: str) -> Event:
    return journal.last(name) or {}
