"""Finding how ZooKeeper or Kafka is installed on this host."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Iterator, Mapping

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from . import commands, files, network, processes, service, systemd
from .commands import Command
from .journal import Journal
from .layouts import PACKAGED_JARS, Overrides, Product
from .processes import Process
from .service import Service
from .waiting import poll

# Most start commands end within this. Watching for the JVM meanwhile would only take CPU from it.
_PROMPT_START_SECONDS = 5
_EXITING_SECONDS = 3
_SIGNALLED_SECONDS = 2


class StartTimedOut(MigrationError):
    """The start was left running."""


@dataclass(frozen=True)
class Install:
    product: Product
    config: Path
    service: Service
    journal: Journal

    @classmethod
    def discover(cls, product: Product, given: Overrides) -> Install:
        """Take what the user gives, then what runs, then what the journal saw, then the usual places."""
        journal = Journal(given.state_dir, product.role)
        remembered, start, stop = journal.last("install"), given.start_command, given.stop_command
        config = _find_config(product, given.config and str(files.expanded(given.config)), remembered.get("config"))
        if bool(start) != bool(stop):
            prefix = f"zk_migration_{product.role}"
            raise MigrationError(f"Set both {prefix}_start_command and {prefix}_stop_command, or neither.")
        name = None if start else _find_service(product, config, given.service, remembered.get("service"))
        return cls(product, config, Service(name, start, stop), journal)

    def process(self) -> Process | None:
        return _process_of(self.product, self.config)

    def refuse_if_unseen(self, listeners: Iterable[Endpoint]) -> None:
        """A server whose process we cannot find must not pass for a stopped one."""
        for endpoint in listeners:
            # A process that is exiting loses its command line before its ports.
            if not poll(lambda: self.process() or network.connection_error(endpoint), _EXITING_SECONDS):  # noqa: B023
                raise MigrationError(
                    f"Something answers on port {endpoint.port}, but no java process runs {self.product.name} with "
                    f"{self.config}. Correct zk_migration_{self.product.role}_config, or run that server with a "
                    "program called java, outside any container."
                )

    def remember(self) -> None:
        """Journal what was found. Call it before a stop: a stopped server no longer tells."""
        last = self.journal.last("install")
        dependents = self.dependents() if self.process() else last.get("dependents", [])
        found = {"config": str(self.config), "service": self.service.name, "dependents": dependents}
        if any(last.get(key) != value for key, value in found.items()):
            self.journal.record("install", **found)

    def dependents(self) -> list[str]:
        """The running units that our stop takes down too."""
        if self.service.is_unit:
            return systemd.active_dependents(str(self.service.name), systemd.BOUND)
        process = self.process() if systemd.is_running() else None
        unit = process and process.systemd_unit()
        return systemd.active_dependents(unit) if unit else []

    def ask_to_stop(self, patience: float, status_file: Path | None = None) -> Command:
        """Return the stop command once it has ended well, or has run for this long. Nothing is killed."""
        process, command = self.process(), self.service.begin_stop(status_file)
        try:
            if self.service.is_unit or poll(command.has_ended, patience, 0.002):
                command.finish()
        except MigrationError:
            # Scripts complain of a server that is gone. One that is not must be heard.
            if self.service.is_unit or (process and not poll(lambda: not process.is_alive(), _SIGNALLED_SECONDS)):
                raise
        return command

    def start(self, timeout: float) -> None:
        """Start it unless it runs, and the units that its stop took down. Nothing is killed, however slow."""
        try:
            self._launch(timeout)
        except MigrationError as error:
            if isinstance(error, StartTimedOut) or not self.service.is_unit:
                raise
            self.service.forget_failures()
            self._launch(timeout)
        for unit in self.journal.last("install").get("dependents", ()):
            # One that has been removed, or that only other units may start, is no failure of this server.
            with suppress(MigrationError):
                commands.run("systemctl", "start", "--no-block", "--", unit)

    def _launch(self, timeout: float) -> None:
        """Return once the start command has ended or the JVM runs."""
        if self.process():
            return
        command = self.service.begin_start()
        if not poll(command.has_ended, _PROMPT_START_SECONDS, 0.002) and not poll(
            lambda: command.has_ended() or self.process(), timeout, 0.2
        ):
            raise StartTimedOut(
                f"{self.product.name} did not start within {timeout:.0f} s. Its start command was left running. "
                "See what that waits for, then run again."
            )
        if command.has_ended():
            command.finish()

    def await_process(self, grace: float, timeout: float) -> Process | None:
        """After a start. The JVM has `grace` seconds to appear, and longer while its unit runs something."""
        deadline = time.monotonic() + timeout
        while not (process := poll(self.process, grace, 0.02)):
            if time.monotonic() > deadline or not self.service.is_starting():
                break
        return process


def running(product: Product) -> Iterator[tuple[Process, Path]]:
    """Each JVM that runs this product, with the config that it was given."""
    for process in processes.running(*product.main_classes):
        for argument, following in zip(process.argv, process.argv[1:]):
            if argument in product.main_classes and os.path.basename(process.argv[0]) == "java":
                with suppress(FileNotFoundError, ProcessLookupError):
                    yield process, process.resolve(following)


def installed_version(config: Path) -> str | None:
    """For a stopped server: the version of the one jar in its layout's place."""
    home = config.resolve().parent.parent
    packaged = [place for prefix, place in PACKAGED_JARS.items() if Path(prefix) in config.parents]
    jars = [*home.glob("lib*/zookeeper-*.jar"), *(j for p in packaged for j in Path("/").glob(f"{p}/zookeeper-*.jar"))]
    found = {match[1] for jar in jars if (match := re.match(r"zookeeper-(\d+\.\d+\.\d+)", jar.name))}
    return found.pop() if len(found) == 1 else None


def _process_of(product: Product, config: Path) -> Process | None:
    real = os.path.realpath(config)
    return next((process for process, path in running(product) if os.path.realpath(path) == real), None)


def _find_config(product: Product, given: str | None, remembered: str | None) -> Path:
    variable = f"zk_migration_{product.role}_config"
    if given and os.path.isfile(given):
        return Path(given)
    in_use = {path.resolve(): path for _, path in running(product)}
    if given:
        hint = f" {product.name} runs here with {_listed(in_use)}." if in_use else ""
        raise MigrationError(f"There is no file {given}. Correct {variable}.{hint}")
    if remembered and (not in_use or Path(remembered).resolve() in in_use):
        return Path(remembered)
    found = in_use or {path.resolve(): path for path in map(Path, product.usual_configs) if path.is_file()}
    if len(found) != 1:
        cause = f"could be {_listed(found)}" if found else f"is in no usual place, and {product.name} is not running"
        raise MigrationError(f"{product.name}'s config {cause}. Set {variable}.")
    return next(iter(found.values()))


def _find_service(product: Product, config: Path, given: str | None, remembered: str | None) -> str:
    prefix = f"zk_migration_{product.role}"
    if given:
        if not service.exists(given):
            raise MigrationError(f"There is no service {given!r}. Correct {prefix}_service.")
        return given
    process = _process_of(product, config)
    if process and systemd.is_running():
        # A JVM started by hand sits in sshd's or cron's unit, which is not ours to stop.
        unit = process.systemd_unit()
        is_its_own = unit and (
            re.search("zookeeper|kafka|confluent", unit) or systemd.unit_property(unit, "MainPID") == str(process.pid)
        )
        found = [unit] if unit and is_its_own else []
    else:
        found = [remembered] if remembered else list(filter(service.exists, product.usual_services))
    if len(found) != 1:
        raise MigrationError(
            f"Cannot tell which service runs {product.name}. "
            f"Set {prefix}_service, or {prefix}_start_command and {prefix}_stop_command."
        )
    return found[0]


def _listed(configs: Mapping[Path, Path]) -> str:
    return " or ".join(sorted(map(str, configs.values())))
