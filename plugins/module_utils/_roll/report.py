"""The broker on this host, as the roll's planner and the survey see it."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Iterable, Iterator

from .._core.endpoints import AUTHORIZER_URL, CONNECT, ConnectString
from .._core.facts import Facts
from .._host import files
from .._host.journal import Event, Journal, newest
from .._host.processes import Process
from .._kafka.broker import Broker, from_providers
from .._kafka.partitions import MIN_ISR
from .edit import Change
from .restart import Restart, identity, is_interrupted

_FRESH_SECONDS = 120


class BrokerReport(Facts):
    def __init__(self, restart: Restart) -> None:
        install, change, last = restart.install, restart.change, restart.stage()
        broker = self._broker = Broker(install)
        broker.refuse_unless_usable()
        journal, process = install.journal, broker.process
        stage, is_the_journalled = last.get("event"), _is_about(last, process)
        was_started = stage == "started" and is_the_journalled
        is_as_we_left_it = was_started and files.changed_at(install.config) <= last["time"]
        new_min_isr = change.applied(files.read_properties(install.config), journal).values.get(MIN_ISR, "1")
        self.id, self.cluster_id = broker.id, broker.cluster_id
        self.connect = str(ConnectString.parse(broker.settings[CONNECT]))
        self.min_isr = max(broker.min_isr, int(new_min_isr) if new_min_isr.isdecimal() else 1)
        self.problems = list(_problems(broker, change))  # reasons why it cannot be restarted as asked
        self.needs_edit = change.is_needed(install)
        # Its config has been written since it started.
        self.is_stale = process is not None and not (is_as_we_left_it or broker.has_read_its_config)
        self.started_at = process.started_at() if process else None
        self.is_interrupted = is_interrupted(journal)
        self.was_told_to_stop = stage == "stopping"  # by the interrupted restart
        # The running process is the outcome of our last restart.
        self.is_ours = was_started or (stage == "stopping" and process is not None and not is_the_journalled)
        self.is_fresh = self.is_ours and time.time() - last["time"] < _FRESH_SECONDS
        # The roll with no settings that last began to restart it, and whether that restart went well.
        self.roll: float | None = journal.last("restarting").get("roll")
        self.has_finished = stage == "started" and not last["failure"]
        # After which systemd kills a slow shutdown.
        self.stop_limit = install.service.stop_limit()


def started_with(broker: Broker, journal: Journal) -> dict[str, str] | None:
    """The connect strings that the running process read. None if its file has changed since, unless we saw them."""
    if broker.has_read_its_config:
        return broker.connect_strings
    events = journal.events()
    for index, event in reversed(list(enumerate(events))):
        if event["event"] == "started" and _is_about(event, broker.process):
            if "read" in event:
                read: dict[str, str] | None = event["read"]
                return read
            # Journals of the first release have it in the edit that came before, and in its backup.
            edit = newest(events[:index], "edited", "reverted")
            if not edit or not edit["settings"].get(CONNECT) or not Path(edit.get("backup", "")).is_file():
                return None
            values = {**files.read_properties(Path(edit["backup"])).values, **edit["settings"]}
            return {key: values[key] for key in (CONNECT, AUTHORIZER_URL) if values.get(key)}
    return None


def _is_about(event: Event, process: Process | None) -> bool:
    """After a reboot, an id and a time since the boot can both come again."""
    return (
        process is not None and identity(process) == event.get("process") and process.started_at() < event["time"] + 1
    )


def _problems(broker: Broker, change: Change) -> Iterator[str]:
    for key in () if change.by_others else change.settings.keys() & broker.overrides.keys():
        yield (
            f"its command line sets {key} with --override, which beats the file. "
            "Move it to the file, or change it in zk_migration_roll_edit_tasks."
        )
    for key in change.settings.keys() & {"broker.id", "node.id"}:
        if change.settings[key] != str(broker.id):
            yield f"a broker cannot change its {key}. Take that out of the settings."
    if provided := from_providers(change.settings):
        yield f"later runs could not read {', '.join(provided)} from a config provider. Give the value itself."
    elif CONNECT in change.settings:
        old, new = (ConnectString.parse(each[CONNECT] or "") for each in (broker.settings, change.settings))
        if broker.process and old.chroot != new.chroot:
            yield f"the new {CONNECT} changes the chroot from {old.chroot or '/'}. Keep the chroot."


def min_isr_in_files(reports: Iterable[BrokerReport]) -> dict[int, int]:
    return {each.id: each.min_isr for each in reports if each.id is not None}
