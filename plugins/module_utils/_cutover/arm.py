"""Arming a dest's guard, and watching it."""

from __future__ import annotations

import base64
import math
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from .._core.errors import MigrationError
from .._dest.config import DestConfig
from .._dest.server import Dest
from .._host import commands, files, held_ports, systemd
from .._host.waiting import poll, wait_for
from .._run.handover import encode
from .._zookeeper import access
from . import fence, firewall
from .attempt import Attempt, guard_processes, guard_program, kill_guard, refuse_unless_reversible
from .plan import CutoverPlan
from .protocol import FINAL, State
from .switch import Switch

_JOURNAL_RESERVE = 32 * 1024
_ARMING_SECONDS = 20
_LAUNCH_SECONDS = 5
# The window usually ends within this, so no other task competes with it.
_STAY_SECONDS = 10
_WATCH_INTERVAL = 0.2
# Past its timer, a guard that has not decided is waiting for a partition to heal.
_UNDECIDED_AFTER_SECONDS = 2


def arm_guard(dest: Dest, plan: CutoverPlan, key: str, guard_zip: str, forks: int) -> None:
    refuse_unless_reversible(dest)
    if dest.mode() != "observer" and not plan["source_is_lost"]:
        raise MigrationError("ZooKeeper is not serving as an observer. Run --tags phase1.")
    began = time.monotonic()
    backup = _back_up_data(dest)
    # The other hosts' copies may take longer than this one's, and with few forks they are made in turns.
    turns = math.ceil(len(plan["dest_servers"]) / forks)
    arming_seconds = turns * (_ARMING_SECONDS + 3 * (time.monotonic() - began))
    dest.install.remember()
    # A preflight that was killed may have left the ports held.
    held_ports.release()
    kill_guard(dest)
    for chain in (fence.CLIENTS, fence.FENCE):
        firewall.take_down(chain)
    files.write(guard_program(dest), base64.b64decode(guard_zip))
    settings = DestConfig(dest).participant_settings(plan["dest_servers"])
    dest.journal.record("armed", plan=plan, settings=settings, data_backup=str(backup))
    dest.journal.reserve(_JOURNAL_RESERVE)
    switch = Switch(dest, plan)
    switch.unstage()
    switch.stage()
    _launch(dest, encode((dest.overrides, access.current(), key, arming_seconds)))
    if turns == 1:
        poll(lambda: not _busy_guard(dest), _STAY_SECONDS, _WATCH_INTERVAL)


def await_guard(dest: Dest) -> None:
    """Return once the guard has done all that it can do alone."""
    wait_for(lambda: _busy_guard(dest), interval=_WATCH_INTERVAL)


def _busy_guard(dest: Dest) -> str | None:
    attempt = Attempt(dest)
    latest = {"state": State.ARMED.value, **attempt.last("state")}
    if not attempt.guard or attempt.last("finished", "failed"):
        return None
    if latest.get("seconds") is not None and latest["state"] not in FINAL:
        overdue = latest["seconds"] + time.time() - latest["time"] - attempt.plan["timer_seconds"]
        if overdue >= _UNDECIDED_AFTER_SECONDS:
            return None
    return f"the guard, which is {latest['state']}"


def _launch(dest: Dest, stdin_text: str) -> None:
    scope = systemd.own_scope("Cutover by kafka_ops.zk_migration")
    reading, writing = os.pipe()
    with open(reading) as stdin, (dest.journal.directory / "guard.log").open("ab") as log:
        argv = [*scope, sys.executable, "-I", str(guard_program(dest))]
        subprocess.Popen(argv, stdin=stdin, stdout=log, stderr=log, cwd="/", start_new_session=True)
    with open(writing, "w") as pipe:
        pipe.write(stdin_text)
    poll(lambda: guard_processes(dest), _LAUNCH_SECONDS)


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
