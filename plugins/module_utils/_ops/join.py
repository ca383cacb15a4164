"""Making a dest an observer of the source."""

from __future__ import annotations

import time
from pathlib import Path

from .._guard.attempt import Attempt
from .._host import files, firewall, in_use
from .._host.dest import Dest
from .._host.dest_config import DestConfig, is_observer_form
from .._host.journal import Event
from .._host.waiting import SLICE_SECONDS, StillWaiting, poll
from .._model import settlement, zoo_cfg
from .._model.errors import MigrationError
from .._model.facts import Joined
from .._model.properties import ENCODING
from . import log_findings
from .result import Result


def configure(dest: Dest, joined: Joined, *, afresh: bool, check_mode: bool) -> Result:
    """Put the files in the observer form, stopping the server if they must change, or if it is to join `afresh`."""
    refuse_unless_reversible(dest)
    config = DestConfig(dest)
    settings = config.observer_settings(joined["observing"])
    wanted, own_id = config.having(settings), joined["observing"]["server"]["id"]
    last = config.last("configured")
    # A server that ran in any other form has a history of its own, which the source would build on unawares.
    was_observer = bool(last) and (is_observer_form(config.current, dest.myid()) or dest.mode() == "observer")
    is_replica = was_observer and not afresh
    must_stop = not is_replica or wanted.values != config.current.values or dest.myid() != own_id
    must_record = must_stop or not last or last["joined"] != joined
    if not was_observer:
        firewall.source_addresses(server["host"] for server in joined["observing"]["source_servers"])
        dest.refuse_if_unseen()
        in_use.refuse(dest)
    if must_record and not check_mode:
        adoption = config.adoption or _adopt(dest)
        if not config.adoption:
            # Its JVM's flags are in the journal now.
            config = DestConfig(dest)
            settings = config.observer_settings(joined["observing"])
            wanted = config.having(settings)
        if must_stop:
            dest.install.remember()
            dest.stop()
        if was_observer and afresh and joined["route"]:
            # Its logs are about to go, with what they show since the last survey.
            log_findings.update(dest, joined["route"], adoption["time"], is_promoted=False, check_mode=False)
        aside = {} if is_replica else _empty(dest, adoption["data"] if not last else {})
        dest.journal.record("configured", joined=joined, settings=settings, data=aside)
        if must_stop:
            dest.show_myid()
            files.write(dest.myid_path, f"{own_id}\n".encode())
            files.write(dest.install.config, bytes(wanted))
    must_enable = dest.install.service.starts_on_boot() is False
    if must_enable and not check_mode:
        _start_on_boot(dest)
    return Result.of(must_record or must_enable, config.current, wanted)


def await_observer(dest: Dest, since: float, timeout: float, *, changed: bool) -> None:
    if dest.await_mode(("observer",), SLICE_SECONDS):
        return
    waited = time.time() - since
    if not dest.install.process():
        raise MigrationError("ZooKeeper exits when it is started. Its log says why; mend that, and run again.")
    if waited > timeout:
        raise MigrationError(
            f"ZooKeeper has not joined the source after {waited:.0f} s. Its log says why. "
            "It needs the source's quorum TLS and SASL. If it is still loading a large tree, "
            "raise zk_migration_join_timeout, and run again."
        )
    raise StillWaiting(f"joining the source, for {waited:.0f} s now", changed=changed, since=since)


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


def refuse_unless_reversible(dest: Dest) -> None:
    attempt = Attempt(dest).facts()
    if attempt["outcome"] == settlement.PROMOTED or DestConfig(dest).last("made_participant"):
        raise MigrationError("This host has been promoted, and there is no way back: it would splice two histories.")
    if not attempt["finished"] and not attempt["carried_out"]:
        raise MigrationError("A cutover is still open on this host. Run --tags phase3 or rollback to settle it.")


def _start_on_boot(dest: Dest) -> None:
    """Kafka is about to depend on this server."""
    service = dest.install.service
    dest.journal.record("enabled", linked_file=service.linked_file())
    try:
        service.enable()
    except MigrationError as error:
        raise MigrationError(
            f"ZooKeeper cannot be made to start on boot: {error} Give it a unit that can be enabled, or set "
            "zk_migration_dest_start_command and zk_migration_dest_stop_command."
        ) from None


def _adopt(dest: Dest) -> Event:
    """Journal, before the first change, all that a rollback needs."""
    if not dest.data_dir.is_dir():
        raise MigrationError(f"There is no {dest.data_dir}. Create it, owned by the user that runs ZooKeeper.")
    process = dest.install.process()
    dest.install.remember()
    dest.journal.record(
        "adopted",
        config_backup=str(files.back_up(dest.install.config, dest.journal.directory)),
        myid=dest.myid_path.read_text(ENCODING) if dest.myid_path.exists() else None,
        data={str(d): str(files.unused_name(d, "original")) for d in dest.data_directories if d.exists()},
        running=process is not None,
        whitelist_flag=process and process.system_property(f"zookeeper.{zoo_cfg.WHITELIST}"),
    )
    return dest.journal.events()[-1]


def _empty(dest: Dest, originals: dict[str, str]) -> dict[str, str]:
    for directory, aside in originals.items():
        if not Path(aside).exists():
            files.move(Path(directory), Path(aside))
    return dest.move_data_aside("stale")
