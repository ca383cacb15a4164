"""Making a dest an observer of the source."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from .._core.errors import MigrationError, or_problem
from .._core.properties import ENCODING
from .._cutover import firewall
from .._cutover.attempt import refuse_unless_reversible
from .._dest import in_use, zoo_cfg
from .._dest.config import DestConfig, is_observer_form
from .._dest.server import Dest
from .._host import files
from .._host.waiting import poll
from .._survey import log_findings


def configure(
    dest: Dest, joined: zoo_cfg.Joined, *, afresh: bool, start: bool, timeout: float, check_mode: bool
) -> dict[str, Any]:
    """Put the files in the observer form, stopping the server if they must change, or if it is to join `afresh`."""
    refuse_unless_reversible(dest)
    config, observing = DestConfig(dest), joined["observing"]
    last, own_id = config.last("configured"), observing["server"]["id"]
    # A server that ran in any other form has a history of its own, which the source would build on unawares.
    was_observer = bool(last) and (is_observer_form(config.current, dest.myid()) or dest.mode() == "observer")
    if not was_observer:
        firewall.source_addresses(server["host"] for server in observing["source_servers"])
        dest.refuse_if_unseen()
        if reason := in_use.reason(dest):
            raise MigrationError(reason)
    if not config.backup and not check_mode:
        _back_up(dest)
        config = DestConfig(dest)
    settings = config.observer_settings(observing)
    wanted, keeps_data = config.having(settings), was_observer and not afresh
    must_stop = not keeps_data or wanted.values != config.current.values or dest.myid() != own_id
    must_record = must_stop or last["joined"] != joined
    must_enable = dest.install.service.starts_on_boot() is False
    changed = must_record or must_enable or (start and not dest.install.process())
    if must_record and not check_mode:
        if must_stop:
            dest.install.remember()
            dest.stop()
        if was_observer and afresh:
            # Its logs are about to go, with what they show since the last survey.
            log_findings.update(dest, is_promoted=False, check_mode=False)
        aside = {} if keeps_data else _empty(dest, {} if last else config.backup["data"])
        dest.journal.record("configured", joined=joined, settings=settings, data=aside)
        if must_stop:
            dest.show_myid()
            files.write(dest.myid_path, f"{own_id}\n".encode())
            files.write(dest.install.config, bytes(wanted))
    if must_enable and not check_mode:
        _start_on_boot(dest)
    if start and not check_mode:
        dest.start(timeout)
    return {"changed": changed, "diff": zoo_cfg.diff(config.current, wanted)}


def time_restart(dest: Dest, timeout: float) -> float:
    """Do what an undo would do, and journal how long it took."""
    began = time.monotonic()
    dest.stop()
    dest.start(timeout)
    if not dest.await_mode(("observer",), timeout) or not (serving := poll(dest.serving, 1)):
        raise MigrationError("ZooKeeper did not come back as an observer. Its log says why.")
    seconds = round(time.monotonic() - began, 2)
    dest.journal.record("timed", seconds=seconds, nodes=serving["nodes"])
    return seconds


def _start_on_boot(dest: Dest) -> None:
    """Kafka is about to depend on this server."""
    service = dest.install.service
    dest.journal.record("enabled", linked_file=service.linked_file())
    if problem := or_problem(service.enable):
        raise MigrationError(
            f"ZooKeeper cannot be made to start on boot: {problem} Give it a unit that can be enabled, or set "
            "zk_migration_dest_start_command and zk_migration_dest_stop_command."
        )


def _back_up(dest: Dest) -> None:
    """Journal, before the first change, all that a rollback needs."""
    dest.require_data_dir()
    process = dest.install.process()
    dest.install.remember()
    dest.journal.record(
        "backed_up",
        config_backup=str(files.back_up(dest.install.config, dest.journal.directory)),
        myid=dest.myid_path.read_text(ENCODING) if dest.myid_path.exists() else None,
        data={str(d): str(files.unused_name(d, "original")) for d in dest.data_directories if d.exists()},
        running=process is not None,
        whitelist_flag=process and process.system_property(f"zookeeper.{zoo_cfg.WHITELIST}"),
    )


def _empty(dest: Dest, originals: dict[str, str]) -> dict[str, str]:
    for directory, aside in originals.items():
        if not Path(aside).exists():
            files.move(Path(directory), Path(aside))
    return dest.move_data_aside("stale")
