"""Restarting the broker on this host, in steps that each return soon and leave a trace in the journal.

A restart is `restarting` (the config is backed up), `stopping`, and then `started` or `abandoned`.
"""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from .._host import commands, files, systemd
from .._host.broker import Broker
from .._host.install import Install, StartTimedOut
from .._host.journal import Event, Journal
from .._host.processes import Process
from .._host.service import STOP_COMMAND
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
# While the brokers' hosts wait they hold Ansible's forks.
_PROMPT_STOP_SECONDS = 15
_AFTER_FAILED_STOP_SECONDS = 30
_UNCLEAN_STOP = (
    "Kafka did not shut down cleanly: it was killed, as systemd does at TimeoutStopSec, and had to recover its logs. "
    "Give the brokers longer to stop, then run again."
)


@dataclass(frozen=True)
class Timeouts:
    stop: float
    start: float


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
    if is_interrupted(journal) and not _is_restored(journal):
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


def adopt(install: Install) -> bool:
    """Close the journal of a restart that someone else has finished."""
    if not is_interrupted(install.journal) or not install.process():
        return False
    _launch(install, 0)
    return True


def start(install: Install, timeouts: Timeouts, pause: float = 0) -> bool:
    """Start the broker once its old process has gone. False if there is no restart to finish."""
    if not (stopping := open_stop(install.journal)):
        return False
    if not poll(lambda: _has_ended(stopping) or _stop_status(install.journal, stopping), SLICE_SECONDS, 0.02):
        if time.time() - stopping["time"] > timeouts.stop:
            raise MigrationError(
                "Kafka did not exit within zk_migration_roll_stop_timeout, and was not killed. "
                "Look at its log, then run again."
            )
        raise StillWaiting("Waiting for Kafka's process to exit.")
    refuse_if_stop_failed(install)
    unclean_stop = _UNCLEAN_STOP if stopping["process"] and _was_killed(install) else None
    time.sleep(pause)
    try:
        _launch(install, timeouts.start, unclean_stop=unclean_stop)
    except StartTimedOut:
        raise
    except MigrationError as error:
        _fall_back(install, str(error), timeouts.start)
    return True


def refuse_if_stop_failed(install: Install) -> None:
    """The restart stays open, since the broker may yet exit."""
    stopping = open_stop(install.journal)
    if stopping and (status := _stop_status(install.journal, stopping)):
        restart_config.restore(install, _last(install.journal, "restarting"))
        raise MigrationError(
            f"{commands.failure(STOP_COMMAND, status)} Kafka still runs, and has its old config back. If it is "
            "shutting down after all, run again, which starts it."
        )


def revive(install: Install, timeouts: Timeouts) -> bool:
    """After a failure. Undo an edit that led to no stop, or start a broker that is left stopped."""
    last = install.journal.last(*STAGES) or {}
    if last.get("event") == "restarting":
        restart_config.restore(install, last)
        if install.process():
            install.journal.record("abandoned")
        return True
    # A stop script may give up on a shutdown that then ends.
    if last.get("event") == "stopping" and _stop_status(install.journal, last):
        poll(lambda: _has_ended(last), min(_AFTER_FAILED_STOP_SECONDS, timeouts.stop))
    # With no word from ZooKeeper, which after an unclean stop keeps its registration for a session.
    # A dest may have raised a shorter session to the usual one.
    session_ms = max(Broker(install).session_timeout_ms or 0, USUAL_SESSION_TIMEOUT_MS)
    return start(install, timeouts, pause=session_ms / 1000 + _EXPIRY_SECONDS)


def stops_promptly(journal: Journal) -> bool:
    """Wait for the old process to exit, but not for a slow one. False if there is no restart to finish."""
    if not (stopping := open_stop(journal)):
        return False
    patience = stopping["time"] + _PROMPT_STOP_SECONDS - time.time()
    poll(lambda: _has_ended(stopping) or _stop_status(journal, stopping), patience, 0.02)
    return _has_ended(stopping)


def check_settings(install: Install, change: Change) -> None:
    """After a start, which may have rewritten the config, and which first shows a new command line."""
    started = _last(install.journal, "started")
    if not install.process() or started["setback"] or not change.is_needed(install):
        return
    if keys := _last(install.journal, "restarting").get("overridden"):
        raise MigrationError(
            f"Kafka has started again with the old --override of {', '.join(keys)}. Correct "
            "zk_migration_roll_edit_tasks, and run again."
        )
    raise MigrationError(
        f"Kafka has started again without the new {', '.join(change.settings)}: its start rewrote {install.config}, "
        "as from a template. Change that template in zk_migration_roll_edit_tasks, and run again."
    )


def watch(install: Install, start_timeout: float) -> bool:
    """If the process that we started has died, go back to the old config. True if that was needed."""
    started = install.journal.last(*STAGES)
    if not started or started["event"] != "started" or _is_alive(started["process"]):
        return False
    if started["setback"]:
        raise MigrationError(f"{started['setback']} It exited with that too. Mend it, start it, and run again.")
    _fall_back(install, "it exited before it had rejoined the cluster", start_timeout)
    return True


def setback(journal: Journal) -> str | None:
    """Why the roll must not go on after the last restart, if it must not."""
    last = journal.last(*STAGES) or {}
    return last.get("setback") or last.get("unclean_stop")


def _ask_to_stop(install: Install) -> None:
    process, status_file = install.process(), _status_file(install.journal)
    status_file.unlink(missing_ok=True)
    install.journal.record("stopping", process=identity(process), command=None)
    # A unit with no process may be between two crashes. A script would only fail.
    if process is None and not install.service.is_unit:
        return
    command = install.service.begin_stop(status_file)
    if install.service.is_unit or poll(command.has_ended, _STOP_COMMAND_SECONDS, 0.01):
        command.finish()
    else:
        install.journal.record("stopping", process=identity(process), command=identity(command.process()))


def _stop_status(journal: Journal, stopping: Event) -> int:
    """That of a stop command that has failed and left the broker running; otherwise 0."""
    with suppress(FileNotFoundError, ValueError):
        return int(_status_file(journal).read_text()) if _is_alive(stopping["process"]) else 0
    return 0


def _is_restored(journal: Journal) -> bool:
    """Whether the config has been put back since the last restart began, so that its backup is outdated."""
    return _last(journal, "restarting", "config_restored").get("event") == "config_restored"


def _status_file(journal: Journal) -> Path:
    return journal.directory / "stop-status"


def _was_killed(install: Install) -> bool:
    # A broker that a supervisor has started again has removed its marks.
    if install.process():
        return False
    timed_out = install.service.is_unit and systemd.unit_property(str(install.service.name), "Result") == "timeout"
    return timed_out or not Broker(install).has_stopped_cleanly


def _launch(install: Install, timeout: float, setback: str | None = None, unclean_stop: str | None = None) -> None:
    # A supervisor may have started it already.
    is_ours = not install.process()
    if is_ours:
        install.start(timeout)
    if not install.await_process(_LAUNCH_SECONDS, timeout) or not (broker := Broker(install)).process:
        raise MigrationError(f"no Kafka process with {install.config} appeared")
    read = broker.connect_strings if is_ours or broker.has_read_its_config else None
    process = identity(broker.process)
    install.journal.record("started", process=process, setback=setback, read=read, unclean_stop=unclean_stop)
    install.start_dependents()


def _fall_back(install: Install, cause: str, timeout: float) -> None:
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
        _launch(install, timeout, failure)
    except MigrationError as error:
        raise MigrationError(f"{failure} It did not start with that either: {error}") from None


def _has_ended(stopping: Event) -> bool:
    # The stop script too: its last act may be to remove a pid file.
    return not _is_alive(stopping["process"]) and not _is_alive(stopping["command"])


def _is_alive(found: Sequence[int] | None) -> bool:
    return found is not None and Process(found[0], (), found[1]).is_alive()


def _last(journal: Journal, *names: str) -> Event:
    return journal.last(*names) or {}
