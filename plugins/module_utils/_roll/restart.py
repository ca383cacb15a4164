"""Restarting the broker on this host, in steps that each leave a trace in the journal.

A restart is `restarting` (the config is backed up), `stopping`, and then `started` or `abandoned`.
"""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any, Callable, Mapping, Sequence, TypeVar

from .._core.errors import MigrationError, or_problem
from .._core.versions import USUAL_SESSION_TIMEOUT_MS
from .._host import commands, files
from .._host.install import Install, StartTimedOut
from .._host.journal import Event, Journal
from .._host.layouts import KAFKA, Overrides
from .._host.processes import Process
from .._host.service import STOP_COMMAND
from .._host.waiting import Clock, poll, wait_for
from .._kafka.broker import Broker
from .._run.settings import Settings
from . import edit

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


T = TypeVar("T")


def take(
    overrides: Overrides, change: edit.Change, settings: Settings, step: Callable[..., T], *args: Any
) -> tuple[T, Any]:
    """The step's result, and why the roll must not go on after the last restart, if it must not."""
    restart = Restart(Install.discover(KAFKA, overrides), change, settings)
    with restart.journal.turn():
        return step(restart, *args), restart.stage().get("failure") or restart.stage().get("unclean_stop")


def is_interrupted(journal: Journal) -> bool:
    """Whether a restart was begun and the broker has not been started since."""
    return journal.last(*STAGES).get("event") in ("restarting", "stopping")


def identity(process: Process | None) -> list[int] | None:
    return [process.pid, process.start_ticks] if process else None


class Restart:
    def __init__(self, install: Install, change: edit.Change, settings: Settings, clock: Clock = time) -> None:
        self.install, self.journal, self.change = install, install.journal, change
        self.settings, self.clock = settings, clock
        self._status_file = self.journal.directory / "stop-status"

    def stage(self, name: str | None = None) -> Event:
        """The last that was journalled. Empty if it is not the one that is named."""
        last = self.journal.last(*STAGES)
        return last if name in (None, last.get("event")) else {}

    def prepare(self, details: Mapping[str, Any] | None = None) -> None:
        """Back the config up. A restart that was interrupted keeps the backup that it began with."""
        install, journal, change = self.install, self.journal, self.change
        install.remember()
        keys = None if change.by_others else list(change.settings)
        overridden = sorted(Broker(install).overrides.keys() & change.settings.keys()) if change.by_others else []
        # Once the config has been put back, that backup is outdated.
        if is_interrupted(journal) and (begun := journal.last("restarting", "config_restored")).get("backup"):
            kept = {"backup": begun["backup"], "earlier_edit": begun["earlier_edit"]}
            overridden = overridden or begun["overridden"]
            keys = None if keys is None or begun["keys"] is None else sorted({*keys, *begun["keys"]})
        else:
            backup = files.back_up(install.config, journal.directory / "backups")
            kept = {"backup": str(backup), "earlier_edit": edit.standing_edit(journal)}
        journal.record("restarting", keys=keys, overridden=overridden, **kept, **(details or {}))

    def stop(self, details: Mapping[str, Any] | None = None) -> None:
        """Make the edit and ask the broker to stop. If either fails, leave all as it was."""
        self.prepare(details)
        try:
            self.change.make(self.install, self.stage())
            self._ask_to_stop()
        except (MigrationError, OSError):
            if self.install.process():
                self._abandon()
            raise

    def note_restarted(self) -> bool:
        """Close the journal of a restart that someone else has finished."""
        if is_open := is_interrupted(self.journal) and self.install.process() is not None:
            self._launch()
        return is_open

    def stops_promptly(self) -> bool:
        """Wait for the old process to exit, but not for a slow one."""
        patience = self.stage("stopping").get("time", 0) + _PROMPT_STOP_SECONDS - self.clock.time()
        return poll(self._has_stopped, patience, 0.02, self.clock)

    def await_exit(self, name: str = "Kafka") -> None:
        def awaited() -> str | None:
            if self._has_stopped():
                return None
            if self.clock.time() - self.stage()["time"] > self.settings.roll_stop_timeout:
                raise MigrationError(
                    f"{name} did not stop within zk_migration_roll_stop_timeout, and was not killed. "
                    "Look at its log, then run again."
                )
            return f"{name} to shut down"

        wait_for(awaited, clock=self.clock)

    def start(self, pause: float = 0) -> bool:
        """Start the broker once its old process has gone. False if there is no restart to finish."""
        if not (stopping := self.stage("stopping")):
            return False
        self.await_exit()
        unclean_stop = _UNCLEAN_STOP if stopping["process"] and self._was_killed() else None
        self.clock.sleep(pause)
        try:
            self._launch(unclean_stop=unclean_stop)
        except StartTimedOut:
            raise
        except MigrationError as error:
            self._fall_back(str(error))
        else:
            self._check_settings()
        return True

    def watch(self) -> bool:
        """If the process that we started has died, go back to the old config. True if that was needed."""
        if not (started := self.stage("started")) or _is_alive(started["process"]):
            return False
        if started["failure"]:
            raise MigrationError(f"{started['failure']} It exited with that too. Mend it, start it, and run again.")
        self._fall_back("it exited before it had rejoined the cluster")
        return True

    def revive(self) -> bool:
        """After a failure. Undo an edit that led to no stop, or start a broker that is left stopped."""
        if self.stage("restarting"):
            self._abandon()
            return True
        # A stop script may give up on a shutdown that then ends.
        if self.stage("stopping") and self._stop_status():
            poll(self._has_ended, min(_AFTER_FAILED_STOP_SECONDS, self.settings.roll_stop_timeout), clock=self.clock)
        # With no word from ZooKeeper, and with no check of the settings, which may have been put back.
        self.change = edit.Change({})
        return self.start(pause=self.expiry_seconds())

    def expiry_seconds(self) -> float:
        """How long ZooKeeper may keep a registration after an unclean stop. A dest may have lengthened the session."""
        return max(Broker(self.install).session_timeout_ms or 0, USUAL_SESSION_TIMEOUT_MS) / 1000 + _EXPIRY_SECONDS

    def _check_settings(self) -> None:
        """After a start, which may have rewritten the config, and which first shows a new command line."""
        if not self.install.process() or not self.change.is_needed(self.install):
            return
        if keys := self.journal.last("restarting").get("overridden"):
            raise MigrationError(
                f"Kafka has started again with the old --override of {', '.join(keys)}. Correct "
                "zk_migration_roll_edit_tasks, and run again."
            )
        raise MigrationError(
            f"Kafka has started again without the new {', '.join(self.change.settings)}: its start rewrote "
            f"{self.install.config}, as from a template. Change that in zk_migration_roll_edit_tasks, and run again."
        )

    def _abandon(self) -> None:
        edit.restore(self.install)
        if self.install.process():
            self.journal.record("abandoned")

    def _ask_to_stop(self) -> None:
        process = self.install.process()
        self._status_file.unlink(missing_ok=True)
        self.journal.record("stopping", process=identity(process), command=None)
        # A unit with no process may be between two crashes. A script would only fail.
        if process or self.install.service.is_unit:
            command = self.install.ask_to_stop(_STOP_COMMAND_SECONDS, self._status_file)
            if not command.has_ended():
                self.journal.record("stopping", process=identity(process), command=identity(command.process()))

    def _has_stopped(self) -> bool:
        """After a stop command that has failed, the restart stays open, since the broker may yet exit."""
        if self.stage("stopping") and (status := self._stop_status()):
            edit.restore(self.install)
            raise MigrationError(
                f"{commands.failure(STOP_COMMAND, status)} Kafka still runs, and has its old config back. If it is "
                "shutting down after all, run again, which starts it."
            )
        return self._has_ended()

    def _has_ended(self) -> bool:
        # The stop script too: its last act may be to remove a pid file.
        stopping = self.stage("stopping")
        return not (_is_alive(stopping.get("process")) or _is_alive(stopping.get("command")))

    def _stop_status(self) -> int:
        """That of a stop command that has failed and left the broker running; otherwise 0."""
        with suppress(FileNotFoundError, ValueError):
            return int(self._status_file.read_text()) if _is_alive(self.stage()["process"]) else 0
        return 0

    def _was_killed(self) -> bool:
        # A broker that a supervisor has started again has removed its marks.
        timed_out = self.install.service.unit_property("Result") == "timeout"
        return not self.install.process() and (timed_out or not Broker(self.install).has_stopped_cleanly)

    def _launch(self, failure: str | None = None, unclean_stop: str | None = None) -> None:
        install, timeout = self.install, self.settings.roll_start_timeout
        # A supervisor may have started it already.
        is_ours = not install.process()
        install.start(timeout)
        if not install.await_process(_LAUNCH_SECONDS, timeout) or not (broker := Broker(install)).process:
            raise MigrationError(f"no Kafka process with {install.config} appeared")
        read = broker.connect_strings if is_ours or broker.has_read_its_config else None
        process = identity(broker.process)
        self.journal.record("started", process=process, failure=failure, read=read, unclean_stop=unclean_stop)

    def _fall_back(self, cause: str) -> None:
        failure = f"Kafka failed to start ({cause.rstrip('.')}); its log says why."
        self._ask_to_stop()
        has_ended = poll(self._has_ended, _LAUNCH_SECONDS)
        if self.journal.last("restarting").get("was_down"):
            self.journal.record("abandoned")
            raise MigrationError(f"{failure} It was down before, so it keeps the new config. Run again to go on.")
        edit.restore(self.install)
        failure += " It has its old config back."
        if problem := or_problem(lambda: self._launch(failure)) if has_ended else "the failed process has not exited":
            raise MigrationError(f"{failure} It did not start with that either: {problem}")


def _is_alive(found: Sequence[int] | None) -> bool:
    return found is not None and Process(found[0], (), found[1]).is_alive()
