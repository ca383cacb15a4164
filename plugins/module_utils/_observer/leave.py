"""Taking a dest out of the observer form: back to how it was found, or on to a voter."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from .._core.errors import MigrationError
from .._core.properties import ENCODING
from .._cutover import firewall
from .._cutover.attempt import refuse_unless_reversible
from .._dest import in_use, zoo_cfg
from .._dest.config import DestConfig
from .._dest.server import Dest
from .._host import files, network
from .._zookeeper import four_letters
from .._zookeeper.ensemble import Server


def restore(dest: Dest, *, start: bool, timeout: float, check_mode: bool) -> dict[str, Any]:
    """Put config, myid and data back. With `start`, also leave it running if it was found so."""
    config = DestConfig(dest)
    if not config.backup:
        return {"changed": False}
    refuse_unless_reversible(dest)
    original = config.original()
    is_reverted = config.last("configured", "reverted").get("event") == "reverted"
    if not check_mode:
        if not is_reverted:
            _revert(dest, config)
        if start:
            if config.backup["running"]:
                _start_as_found(dest, timeout)
            dest.journal.record("restored")
    return {"changed": start or not is_reverted, "diff": zoo_cfg.diff(config.current, original)}


def make_participant(
    dest: Dest, servers: Sequence[Server], *, start: bool, timeout: float, check_mode: bool
) -> dict[str, Any]:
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
    must_start = start and not dest.install.process()
    if must_start and not check_mode:
        dest.start(timeout)
    return {"changed": changed or must_start, "diff": zoo_cfg.diff(config.current, wanted)}


def _is_cut_off(config: DestConfig) -> bool:
    configured = config.last("configured")
    source = configured["joined"]["observing"]["source_servers"] if configured else []
    fenced = firewall.fenced_addresses() or set()
    return bool(source) and firewall.source_addresses(each["host"] for each in source) <= fenced


def _start_as_found(dest: Dest, timeout: float) -> None:
    """It need not serve, which takes a quorum of its old ensemble."""
    dest.start(timeout)
    if not dest.await_until(lambda: not network.connection_error(dest.local_endpoint), timeout):
        raise MigrationError(
            "ZooKeeper does not start with its old config. Its log says why; mend that, and run again."
        )


def _revert(dest: Dest, config: DestConfig) -> None:
    if (mode := dest.mode()) and mode != "observer":
        if reason := in_use.reason(dest):
            raise MigrationError(reason)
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
        aside = config.backup["data"].get(str(directory))
        if aside is None or Path(aside).exists():
            if directory.exists():
                files.move(directory, files.unused_name(directory, "observer"))
            if aside:
                files.move(Path(aside), directory)
    dest.mend_links()
    files.write(dest.install.config, bytes(config.original()))
    dest.show_myid()
    if config.backup["myid"] is None:
        dest.myid_path.resolve().unlink(missing_ok=True)
    else:
        files.write(dest.myid_path, config.backup["myid"].encode(ENCODING))
    dest.journal.record("reverted")
