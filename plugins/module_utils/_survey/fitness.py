"""What a preflight asks of a dest and of a source host, beyond the usual survey."""

from __future__ import annotations

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Iterator

from .._core.errors import MigrationError, or_problem
from .._core.facts import Facts
from .._core.properties import whole_number
from .._cutover import firewall
from .._dest import setup, zoo_cfg
from .._dest.server import Dest
from .._host import commands, network, systemd
from .._host.install import installed_version, running
from .._host.layouts import KAFKA, ZOOKEEPER
from .._zookeeper.ensemble import DEFAULT_QUORUM_PORT, MEMBERSHIP_PREFIXES

_DEFAULT_MAX_CONNECTIONS = 60
# Reserved for examples, and no packet meets the rules that name them.
_NOBODY = ("192.0.2.1", "2001:db8::1")
_CLEARED = ("/tmp", "/var/tmp", "/run", "/dev/shm")
# With their usual values.
_UNSHAREABLE = {"electionAlg": "3", "oraclePath": None}


class Fitness(Facts):
    """Whether a dest can carry the tree and the cluster. None where the host cannot tell."""

    def __init__(self, dest: Dest, address: str, *, has_joined: bool) -> None:
        settings, process = dest.config().values, dest.install.process()
        dest.require_data_dir()
        self.setup = setup.Setup(settings, process, side="learner")
        self.version = None if process else installed_version(dest.install.config)
        self.heap_bytes = setup.heap_bytes(process) if process else None
        # With what its copy of the tree already takes.
        self.free_bytes = min(_free_bytes(each) + _used_bytes(each) * has_joined for each in dest.data_directories)
        self.free_bytes_for_copy = _free_bytes(dest.journal.directory)
        self.max_connections = whole_number(settings, "maxClientCnxns", _DEFAULT_MAX_CONNECTIONS)  # 0 for no limit
        self.binds_its_address = zoo_cfg.listens_everywhere(settings) or network.is_reachable_at(address)
        self.firewall_problem = or_problem(lambda: _try_firewall(dest))
        self.problems = [*_directory_problems(dest), *_unit_problems(dest)]  # all else that the host can tell alone


class SourceHostFacts(Facts):
    """It only reads. The lines around those that it keeps may hold passwords."""

    def __init__(self) -> None:
        if len(servers := list(running(ZOOKEEPER))) != 1:
            raise MigrationError(f"It runs {len(servers)} ZooKeeper servers.")
        [(process, config)] = servers
        settings = setup.settings_in(config, process.resolve)
        self.setup = setup.Setup(settings, process, side="server")
        self.server_lines = {key: line for key, line in settings.items() if key.startswith(MEMBERSHIP_PREFIXES)}
        # Settings that an observer would need, and that a dest cannot have.
        self.unshareable = [key for key, usual in _UNSHAREABLE.items() if settings.get(key, usual) != usual]
        self.ignores_acls = setup.option(settings, process, "skipACL") == "yes"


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
    brokers = {f"{process.systemd_unit()}.service" for process, _ in running(KAFKA)}
    for unit in brokers.intersection(dest.install.dependents()):
        yield (
            f"Stopping ZooKeeper here would stop Kafka, as {unit} depends on its unit. Give that unit Wants= in place "
            "of BindsTo= or Requires=."
        )
    try:
        commands.run(*systemd.own_scope("Trial by kafka_ops.zk_migration"), sys.executable, "-I", "-c", "import ssl")
    except MigrationError as error:
        yield f"It cannot start the process that runs the cutover: {error}"


def _try_firewall(dest: Dest) -> None:
    fence = firewall.fence_rules(_NOBODY, dest.client_ports, [DEFAULT_QUORUM_PORT])
    firewall.try_out(firewall.client_rules(dest.client_ports, 1), fence)
