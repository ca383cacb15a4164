"""What the roll's planner and the survey need to know of the broker on this host."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Iterator

from .._host import files, systemd
from .._host.broker import Broker, from_providers
from .._host.install import Install
from .._host.journal import Event, Journal
from .._host.processes import Process
from .._model.endpoints import AUTHORIZER_URL, CONNECT, ConnectString
from .._model.errors import MigrationError
from .._model.partitions import MIN_ISR
from .._model.roll_types import BrokerReport
from .restart import STAGES, identity, is_interrupted
from .restart_config import Change

_FRESH_SECONDS = 120


def inspect(install: Install, change: Change) -> BrokerReport:
    broker = Broker(install)
    if CONNECT not in broker.settings:
        raise MigrationError(f"{install.config} has no {CONNECT}, and a KRaft cluster cannot be rolled")
    broker.refuse_if_unseen()
    journal, process = install.journal, broker.process
    last = journal.last(*STAGES) or {}
    stage = last.get("event")
    is_the_journalled = _is_about(last, process)
    was_started = stage == "started" and is_the_journalled
    is_ours = was_started or (stage == "stopping" and process is not None and not is_the_journalled)
    started_at = process.started_at() if process else None
    is_as_we_left_it = was_started and files.changed_at(install.config) <= last["time"]
    new_min_isr = change.applied(files.read_properties(install.config), journal).values.get(MIN_ISR, "1")
    return BrokerReport(
        id=broker.id,
        cluster_id=broker.cluster_id,
        zookeeper=broker.settings[CONNECT],
        min_isr=max(broker.min_isr, int(new_min_isr) if new_min_isr.isdecimal() else 1),
        problems=list(_problems(broker, change)),
        needs_edit=change.is_needed(install),
        is_stale=process is not None and not (is_as_we_left_it or broker.has_read_its_config),
        started_at=started_at,
        is_interrupted=is_interrupted(journal),
        was_told_to_stop=stage == "stopping",
        is_ours=is_ours,
        is_fresh=is_ours and time.time() - last["time"] < _FRESH_SECONDS,
        roll=(journal.last("restarting") or {}).get("roll"),
        has_finished=stage == "started" and not last["setback"],
        stop_limit=_stop_limit(install),
    )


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
            edit = next((each for each in reversed(events[:index]) if each["event"] in ("edited", "reverted")), None)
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


def _stop_limit(install: Install) -> str | None:
    if not install.service.is_unit:
        return None
    limit = systemd.unit_property(str(install.service.name), "TimeoutStopUSec")
    return None if limit in ("0", "infinity") else limit
