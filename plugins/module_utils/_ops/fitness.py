"""What a preflight asks of a dest and of a source host, beyond the usual survey."""

from __future__ import annotations

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Iterator

from .._host import commands, firewall, network, setup, systemd
from .._host.dest import Dest
from .._host.install import KAFKA, ZOOKEEPER
from .._model import zoo_cfg
from .._model.ensemble import DEFAULT_QUORUM_PORT, GROUP_PREFIXES
from .._model.errors import MigrationError
from .._model.facts import Fitness, SourceHostFacts
from .._model.properties import whole_number

_DEFAULT_MAX_CONNECTIONS = 60
# Reserved for examples, and no packet meets the rules that name them.
_NOBODY = ("192.0.2.1", "2001:db8::1")
_CLEARED = ("/tmp", "/var/tmp", "/run", "/dev/shm")
# With their usual values.
_UNSHAREABLE = {"electionAlg": "3", "oraclePath": None}


def of_dest(dest: Dest, address: str, *, has_joined: bool) -> Fitness:
    settings, process = dest.config().values, dest.install.process()
    if not dest.data_dir.is_dir():
        raise MigrationError(f"There is no {dest.data_dir}. Create it, owned by the user that runs ZooKeeper.")
    return Fitness(
        setup=setup.read(settings, process, side="learner"),
        version=None if process else setup.installed_version(dest.install.config),
        heap_bytes=setup.heap_bytes(process) if process else None,
        free_bytes=min(_free_bytes(each) + _used_bytes(each) * has_joined for each in dest.data_directories),
        free_bytes_for_copy=_free_bytes(dest.journal.directory),
        max_connections=whole_number(settings, "maxClientCnxns", _DEFAULT_MAX_CONNECTIONS),
        binds_its_address=zoo_cfg.listens_everywhere(settings) or network.is_reachable_at(address),
        firewall_problem=_firewall_problem(dest),
        problems=[*_directory_problems(dest), *_unit_problems(dest)],
    )


def of_source() -> SourceHostFacts:
    """It only reads. The lines around those that it returns may hold passwords."""
    servers = list(ZOOKEEPER.servers())
    if len(servers) != 1:
        raise MigrationError(f"It runs {len(servers)} ZooKeeper servers.")
    [(process, config)] = servers
    settings = setup.settings_in(config, process.resolve)
    return SourceHostFacts(
        setup=setup.read(settings, process, side="server"),
        server_lines={key: value for key, value in settings.items() if key.startswith(("server.", *GROUP_PREFIXES))},
        unshareable=[key for key, usual in _UNSHAREABLE.items() if settings.get(key, usual) != usual],
        ignores_acls=setup.option(settings, process, "skipACL") == "yes",
    )


def _free_bytes(directory: Path) -> int:
    return shutil.disk_usage(next(each for each in (directory, *directory.parents) if each.exists())).free


def _used_bytes(directory: Path) -> int:
    used = 0
    for path in directory.glob("*"):
        with suppress(FileNotFoundError):
            used += path.stat().st_blocks * 512
    return used


def _directory_problems(dest: Dest) -> Iterator[str]:
    places = {dest.data_log_dir: "dataLogDir", dest.data_dir: "dataDir"}
    places.update({link: "target for that link" for link in dest.store.directories if link.is_symlink()})
    places[dest.journal.directory.parent] = "zk_migration_state_dir"
    for place, setting in places.items():
        parents = {place, *place.parents, place.resolve(), *place.resolve().parents}
        for cleared in (each for each in _CLEARED if Path(each) in parents):
            yield f"{place} is in {cleared}, which the system clears. Give it another {setting}."
    for directory in filter(os.path.ismount, dest.data_directories):
        yield f"{directory} is a mount point, so it cannot be moved aside. Keep the data in a directory below it."


def _unit_problems(dest: Dest) -> Iterator[str]:
    brokers = {f"{process.systemd_unit()}.service" for process, _ in KAFKA.servers()}
    for unit in brokers.intersection(dest.install.dependents()):
        yield (
            f"Stopping ZooKeeper here would stop Kafka, as {unit} depends on its unit. Give that unit Wants= in place "
            "of BindsTo= or Requires=."
        )
    try:
        commands.run(*systemd.own_scope("Trial by kafka_ops.zk_migration"), sys.executable, "-I", "-c", "import ssl")
    except MigrationError as error:
        yield f"It cannot start the process that runs the cutover: {error}"


def _firewall_problem(dest: Dest) -> str | None:
    try:
        firewall.try_out(
            firewall.client_rules(dest.client_ports, 1),
            firewall.fence_rules(_NOBODY, dest.client_ports, [DEFAULT_QUORUM_PORT]),
        )
    except MigrationError as error:
        return str(error)
    return None
