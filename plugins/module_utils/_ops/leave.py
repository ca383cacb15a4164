"""Taking a dest out of the observer form: back to how it was found, or on to a voter."""

from __future__ import annotations

from pathlib import Path
from typing import Sequence

from .._host import files, firewall, four_letters
from .._host.dest import Dest
from .._host.dest_config import DestConfig
from .._host.journal import Event
from .._model import fence
from .._model.ensemble import Server
from .._model.errors import MigrationError
from .._model.properties import ENCODING
from .join import refuse_unless_reversible
from .result import Result


def restore(dest: Dest, *, start: bool, check_mode: bool) -> Result:
    """Put config, myid and data back. With `start`, also leave it running if it was found so."""
    config = DestConfig(dest)
    if not config.adoption:
        return Result.of(False, config.current, config.current)
    refuse_unless_reversible(dest)
    original = config.original()
    is_reverted = config.events[-1]["event"] == "reverted"
    if not check_mode:
        if not is_reverted:
            _revert(dest, config.adoption, bytes(original))
        if start:
            if config.adoption["running"]:
                dest.start()
            dest.journal.record("restored")
    return Result.of(start or not is_reverted, config.current, original)


def make_participant(dest: Dest, servers: Sequence[Server], *, check_mode: bool) -> Result:
    """The promotion with no gate, for a host that is already cut off."""
    config = DestConfig(dest)
    settings = config.participant_settings(servers)
    wanted = config.having(settings)
    changed = wanted.values != config.current.values
    if changed and not (config.adoption and firewall.has(fence.FENCE)):
        raise MigrationError("Only an observer that has been cut off can become a voter. Run iptables_sever first.")
    if changed and not check_mode:
        dest.stop()
        dest.journal.record("made_participant", settings=settings)
        files.write(dest.install.config, bytes(wanted))
    return Result.of(changed, config.current, wanted)


def _revert(dest: Dest, adoption: Event, original_config: bytes) -> None:
    if dest.mode() == "observer" and (sessions := four_letters.cons(dest.local_endpoint)):
        clients = ", ".join(sorted({connection["address"] for connection in sessions.values()}))
        raise MigrationError(f"Clients still use this observer, from {clients}. Point them at the source first.")
    # Started half-way, it would replicate the source on top of the data that is being put back.
    dest.hide_myid()
    dest.stop()
    for directory in dest.store.directories:
        aside = adoption["data"].get(str(directory))
        if aside is None or Path(aside).exists():
            if directory.exists():
                files.move(directory, files.unused_name(directory, "observer"))
            if aside:
                files.move(Path(aside), directory)
    files.write(dest.install.config, original_config)
    dest.show_myid()
    if adoption["myid"] is None:
        dest.myid_path.resolve().unlink(missing_ok=True)
    else:
        files.write(dest.myid_path, adoption["myid"].encode(ENCODING))
    dest.journal.record("reverted")
