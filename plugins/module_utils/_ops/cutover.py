"""Arming a dest's guard, and watching it."""

from __future__ import annotations

import base64
import json
import math
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Mapping

from .._guard.attempt import Attempt, guard_process, guard_program
from .._guard.switch import Switch
from .._host import access, commands, files, firewall, held_ports, systemd
from .._host.dest import Dest
from .._host.dest_config import DestConfig
from .._host.waiting import SLICE_SECONDS, StillWaiting, poll
from .._model import fence
from .._model.errors import MigrationError
from .._model.order import Order
from .._model.protocol import FINAL, State
from .join import refuse_unless_reversible
from .settle import kill_guard

_JOURNAL_RESERVE = 32 * 1024
_ARMING_SECONDS = 20
# The window usually ends within this, so no other task competes with it.
_STAY_SECONDS = 5
_WATCH_INTERVAL = 0.2
# Past its timer, a guard that has not decided is waiting for a partition to heal.
_UNDECIDED_AFTER_SECONDS = 2


def arm(dest: Dest, order: Order, key: str, guard_zip: str, install: Mapping[str, Any], forks: int) -> None:
    refuse_unless_reversible(dest)
    if dest.mode() != "observer":
        raise MigrationError("ZooKeeper is not serving as an observer. Run --tags phase1.")
    began = time.monotonic()
    backup = _back_up_data(dest)
    # The other hosts' copies may take longer than this one's, and with few forks they are made in turns.
    turns = math.ceil(len(order["dest_servers"]) / forks)
    arming_seconds = turns * (_ARMING_SECONDS + 3 * (time.monotonic() - began))
    dest.install.remember()
    # A preflight that was killed may have left the ports held.
    held_ports.release()
    kill_guard(dest)
    for chain in (fence.CLIENTS, fence.FENCE):
        firewall.take_down(chain)
    files.write(guard_program(dest), base64.b64decode(guard_zip))
    settings = DestConfig(dest).participant_settings(order["dest_servers"])
    dest.journal.record("armed", order=order, settings=settings, data_backup=str(backup))
    dest.journal.reserve(_JOURNAL_RESERVE)
    switch = Switch(dest, order)
    switch.unstage()
    switch.stage()
    secrets = {"key": key, "access": asdict(access.current())}
    _launch(dest, {**secrets, "install": dict(install), "arming_seconds": arming_seconds})
    if turns == 1:
        poll(lambda: not _is_busy(dest), _STAY_SECONDS, _WATCH_INTERVAL)


def watch(dest: Dest) -> None:
    """Return once the guard has done all that it can do alone."""
    if not poll(lambda: not _is_busy(dest), SLICE_SECONDS, _WATCH_INTERVAL):
        raise StillWaiting(f"the guard is {Attempt(dest).facts()['state']}")


def _is_busy(dest: Dest) -> bool:
    attempt = Attempt(dest)
    if not attempt.guard or attempt.last("finished", "failed"):
        return False
    latest = attempt.last("state")
    if latest.get("state", State.ARMED) in (State.ARMED, *FINAL):
        return True
    overdue = latest["seconds"] + time.time() - latest["time"] - attempt.order["timer_seconds"]
    return bool(overdue < _UNDECIDED_AFTER_SECONDS)


def _launch(dest: Dest, launch: dict[str, Any]) -> None:
    scope = systemd.own_scope("Cutover by kafka_ops.zk_migration")
    reading, writing = os.pipe()
    with open(reading) as stdin, (dest.journal.directory / "guard.log").open("ab") as log:
        argv = [*scope, sys.executable, "-I", str(guard_program(dest))]
        subprocess.Popen(argv, stdin=stdin, stdout=log, stderr=log, cwd="/", start_new_session=True)
    with open(writing, "w") as pipe:
        json.dump(launch, pipe)
    poll(lambda: guard_process(dest), _STAY_SECONDS)


def _back_up_data(dest: Dest) -> Path:
    """Keep a `version-2` from which the server could start. It replaces an earlier attempt's."""
    backup = dest.journal.directory / "before-cutover"
    fresh = backup.with_name("before-cutover.partial")
    shutil.rmtree(fresh, ignore_errors=True)
    needed = dest.store.files_to_restore()
    size = sum(path.stat().st_blocks * 512 for path in needed)
    # Half of the free space stays free: the new leader writes a snapshot, perhaps to the same disk.
    if 2 * size > shutil.disk_usage(dest.journal.directory).free:
        raise MigrationError(
            f"A copy of the data needs {size >> 20} MiB under {dest.journal.directory}, and as much to spare. "
            "Free some space there."
        )
    (fresh / "version-2").mkdir(parents=True)
    commands.Command(["cp", "-a", "--reflink=auto", "--", *map(str, needed), str(fresh / "version-2")]).finish(3600)
    shutil.rmtree(backup, ignore_errors=True)
    files.move(fresh, backup)
    return backup
