"""Taking a dest out of the observer form: back to how it was found, or on to a voter."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Sequence

from .._host import files, firewall, four_letters, in_use, network
from .._host.dest import LAUNCH_SECONDS, Dest
from .._host.dest_config import DestConfig
from .._host.journal import Event
from .._host.waiting import poll
from .._model.ensemble import Server
from .._model.errors import MigrationError
from .._model.properties import ENCODING
from .join import refuse_unless_reversible
from .result import Result


def restore(dest: Dest, *, start: bool, timeout: float, check_mode: bool) -> Result:
    """Put config, myid and data back. With `start`, also leave it running if it was found so."""
    config = DestConfig(dest)
    if not config.adoption:
        return Result.of(False, config.current, config.current)
    refuse_unless_reversible(dest)
    original = config.original()
    is_reverted = (config.last("configured", "reverted") or {}).get("event") == "reverted"
    if not check_mode:
        if not is_reverted:
            _revert(dest, config, config.adoption)
        if start:
            if config.adoption["running"]:
                _start_as_found(dest, timeout)
            dest.journal.record("restored")
    return Result.of(start or not is_reverted, config.current, original)


def make_participant(dest: Dest, servers: Sequence[Server], *, check_mode: bool) -> Result:
    """The promotion with no gate, for a host that is already cut off."""
    config = DestConfig(dest)
    settings = config.participant_settings(servers)
    wanted = config.having(settings)
    changed = wanted.values != config.current.values
    if changed and not _is_cut_off(config):
        raise MigrationError("Only an observer that has been cut off can become a voter. Run iptables_sever first.")
    if changed and not check_mode:
        dest.install.remember()
        dest.stop()
        dest.journal.record("made_participant", settings=settings)
        files.write(dest.install.config, bytes(wanted))
    return Result.of(changed, config.current, wanted)


def _is_cut_off(config: DestConfig) -> bool:
    configured = config.last("configured")
    source = configured["joined"]["observing"]["source_servers"] if configured else []
    return bool(source) and firewall.source_addresses(each["host"] for each in source) <= firewall.fenced_addresses()


def _start_as_found(dest: Dest, timeout: float) -> None:
    """It need not serve, which takes a quorum of its old ensemble."""
    dest.start(timeout)
    deadline = time.monotonic() + timeout
    while not poll(lambda: not network.connection_error(dest.local_endpoint), 1):
        if time.monotonic() > deadline or not dest.install.await_process(LAUNCH_SECONDS, timeout):
            raise MigrationError(
                "ZooKeeper does not start with its old config. Its log says why; mend that, and run again."
            )


def _revert(dest: Dest, config: DestConfig, adoption: Event) -> None:
    if (mode := dest.mode()) and mode != "observer":
        in_use.refuse(dest)
    elif sessions := four_letters.cons(dest.local_endpoint):
        clients = ", ".join(sorted({connection["address"] for connection in sessions.values()}))
        raise MigrationError(f"Clients still use this observer, from {clients}. Point them at the source first.")
    dest.refuse_if_unseen()
    dest.install.remember()
    # Started half-way, it would replicate the source on top of the data that is being put back.
    dest.hide_myid()
    dest.stop()
    if enabled := config.last("enabled"):
        dest.install.service.disable(enabled["linked_file"])
    for directory in dest.data_directories:
        aside = adoption["data"].get(str(directory))
        if aside is None or Path(aside).exists():
            if directory.exists():
                files.move(directory, files.unused_name(directory, "observer"))
            if aside:
                files.move(Path(aside), directory)
    dest.mend_links()
    files.write(dest.install.config, bytes(config.original()))
    dest.show_myid()
    if adoption["myid"] is None:
        dest.myid_path.resolve().unlink(missing_ok=True)
    else:
        files.write(dest.myid_path, adoption["myid"].encode(ENCODING))
    dest.journal.record("reverted")
