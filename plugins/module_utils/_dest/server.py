"""The ZooKeeper server on a dest host: its files and its process."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable, Collection

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._core.properties import Properties, whole_number
from .._host import files, network
from .._host.install import Install
from .._host.layouts import ZOOKEEPER, Overrides
from .._host.waiting import Stopwatch, poll, wait_for
from .._zookeeper import access, ensemble, four_letters
from .._zookeeper.txnlog.store import Store
from . import setup
from .zoo_cfg import ClientPorts

START_SECONDS = 60
_STOP_COMMAND_SECONDS = 60
# A start script may take a moment to launch the JVM.
LAUNCH_SECONDS = 3


class Dest:
    def __init__(self, overrides: Overrides) -> None:
        self.overrides = overrides
        install = self.install = Install.discover(ZOOKEEPER, overrides)
        self.journal = install.journal
        process = install.process()
        settings = setup.settings_in(install.config, process.resolve if process else Path)
        self.data_dir = self._directory(settings, "dataDir")
        self.data_log_dir = self._directory(settings, "dataLogDir" if "dataLogDir" in settings else "dataDir")
        self.store = Store(str(self.data_dir), str(self.data_log_dir))
        self.myid_path = self.data_dir / "myid"
        self._hidden_myid = self.data_dir / "myid.hidden-by-zk-migration"
        self.members, myid = ensemble.members(settings), self.myid()
        own = self.own_line = None if myid is None else self.members.get(myid)
        self.listeners = ClientPorts(
            plain=(own and own.client) or _endpoint(settings, "clientPort"),
            secure=(own and own.secure_client) or _endpoint(settings, "secureClientPort"),
        )
        self.client_ports = {endpoint.port for endpoint in self.listeners if endpoint}
        self.listens_on = self._for_clients(settings)
        self.local_endpoint = network.from_here(self.listens_on)

    @property
    def data_directories(self) -> list[Path]:
        """Each `version-2`. One that is a link stays, and the directory behind it is moved aside."""
        return list(map(files.behind_link, self.store.directories))

    def config(self) -> Properties:
        return files.read_properties(self.install.config)

    def last_zxid(self) -> int:
        return self.store.last_zxid()

    def serving(self) -> ensemble.Serving | None:
        return four_letters.srvr(self.local_endpoint)

    def mode(self) -> str | None:
        serving = self.serving()
        return serving["mode"] if serving else None

    def sessions(self) -> Collection[int]:
        """Those of the clients that are connected."""
        if (connections := four_letters.cons(self.local_endpoint)) is None:
            raise MigrationError("ZooKeeper was no longer serving")
        return connections

    def await_mode(self, modes: Collection[str], timeout: float) -> bool:
        return self.await_until(lambda: self.mode() in modes, timeout)

    def await_until(self, is_up: Callable[[], bool], timeout: float) -> bool:
        """After a start. It waits no longer once the process is gone."""
        deadline = time.monotonic() + timeout
        # Each TLS handshake takes CPU from a server that is starting.
        interval = 0.25 if access.current().uses_tls else 0.02
        while not poll(is_up, 1, interval):
            left = deadline - time.monotonic()
            if not self.install.await_process(LAUNCH_SECONDS, left) or left < 0:
                return False
        return True

    def await_observer(self, timeout: float, waited: Stopwatch) -> None:
        """Start it, if this call is the wait's first, and wait until it serves."""

        def awaited() -> str | None:
            seconds = waited.seconds()
            if self.await_mode(("observer",), 0):
                return None
            if not self.install.process():
                raise MigrationError("ZooKeeper exits when it is started. Its log says why; mend that, and run again.")
            if seconds > timeout:
                raise MigrationError(
                    f"ZooKeeper has not joined the source after {seconds:.0f} s. Its log says why. "
                    "It needs the source's quorum TLS and SASL. If it is still loading a large tree, "
                    "raise zk_migration_join_timeout, and run again."
                )
            return f"it to join the source, for {seconds:.0f} s now"

        if waited.since is None:
            self.start(timeout)
        wait_for(awaited, waited, interval=0)

    def myid(self) -> int | None:
        for path in (self.myid_path, self._hidden_myid):
            with suppress(FileNotFoundError, ValueError):
                return int(path.read_bytes())
        return None

    def hide_myid(self) -> None:
        """Without it the server cannot start, be it by a reboot, a supervisor or a person."""
        if os.path.lexists(self.myid_path):
            files.move(self.myid_path, self._hidden_myid)

    def show_myid(self) -> None:
        if os.path.lexists(self._hidden_myid):
            files.move(self._hidden_myid, self.myid_path)

    def require_data_dir(self) -> None:
        if not self.data_dir.is_dir():
            raise MigrationError(f"There is no {self.data_dir}. Create it, owned by the user that runs ZooKeeper.")

    def refuse_if_unseen(self) -> None:
        self.install.refuse_if_unseen(map(network.from_here, filter(None, self.listeners)))

    def start(self, timeout: float = START_SECONDS) -> None:
        if not self.install.process():
            self.refuse_if_unseen()
            # A kill or a full disk can leave a log with no header, on which ZooKeeper refuses to start.
            for log in self.store.empty_logs():
                files.move(log, files.unused_name(log.with_name(f"empty.{log.name}"), "aside"))
            # With datadir.autocreate=false it would not make them again itself.
            for directory in self.store.directories:
                files.make_like_parent(directory)
            self.install.start(timeout)

    def stop(self) -> None:
        """Kill the server once nothing will restart it: it has no shutdown hook, so SIGTERM is only slower."""
        process = self.install.process()
        if not process:
            self.refuse_if_unseen()
        elif process.is_frozen():
            # systemd would thaw it for its SIGTERM, and a script would wait for it in vain.
            process.send_kill()
        if not (command := self.install.ask_to_stop(_STOP_COMMAND_SECONDS)).has_ended():
            command.finish(0)
        for each in filter(None, (process, self.install.process())):
            each.kill()

    def thaw(self) -> bool:
        """Whether it runs."""
        if process := self.install.process():
            process.thaw()
        return process is not None

    def move_data_aside(self, label: str) -> dict[str, str]:
        """Leave the stopped server with no data, and return where each directory went."""
        moved = {str(old): str(files.unused_name(old, label)) for old in self.data_directories if old.exists()}
        for old, new in moved.items():
            files.move(Path(old), Path(new))
        self.mend_links()
        return moved

    def data_moved_aside(self, *labels: str) -> list[Path]:
        """All that has been moved aside under any of these labels."""
        suffix = rf"\.({'|'.join(labels)})-\d{{8}}T\d{{6}}Z\+*"
        beside = ((data, path) for data in self.data_directories for path in data.parent.iterdir())
        return sorted(path for data, path in beside if re.fullmatch(re.escape(data.name) + suffix, path.name))

    def mend_links(self) -> None:
        """ZooKeeper makes a `version-2` that is missing, but not one behind a link."""
        for link in filter(Path.is_symlink, self.store.directories):
            files.make_like_parent(link)

    def _directory(self, settings: dict[str, str], key: str) -> Path:
        if not os.path.isabs(settings.get(key, "")):
            raise MigrationError(f"{self.install.config} gives no absolute path as {key}. Give it one.")
        return Path(settings[key])

    def _for_clients(self, settings: dict[str, str]) -> Endpoint:
        """Where the brokers, and so our probes, will connect."""
        plain, secure = self.listeners
        if access.current().uses_tls:
            takes_both = setup.is_on(settings, self.install.process(), "client.portUnification")
            found, fix = secure or (plain if takes_both else None), "no secureClientPort. Give it one"
        elif secure:
            found, fix = plain, "only a TLS port. Set zk_migration_tls_ca_file"
        else:
            found, fix = plain, "no clientPort. Give it one"
        if not found:
            raise MigrationError(f"{self.install.config} has {fix}.")
        return found


def _endpoint(settings: dict[str, str], key: str) -> Endpoint | None:
    port = whole_number(settings, key, 0)
    return Endpoint(settings.get(f"{key}Address", "0.0.0.0").strip("[]"), port) if port else None


def with_dest(overrides: Overrides, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(Dest(overrides), *args, **kwargs)
