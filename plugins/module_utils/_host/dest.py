"""The ZooKeeper server on a dest host: its files and its process."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Collection

from .._model import ensemble
from .._model.endpoints import Endpoint
from .._model.errors import MigrationError
from .._model.facts import Serving
from .._model.properties import Properties, whole_number
from .._txnlog.store import Store
from . import access, files, four_letters, setup
from .install import Install
from .waiting import poll

_EXIT_SECONDS = 30
# A start script may take a moment to launch the JVM.
_LAUNCH_SECONDS = 3


class Dest:
    def __init__(self, install: Install) -> None:
        self.install = install
        self.journal = install.journal
        settings = setup.settings_in(install.config, Path)
        self.data_dir = self._directory(settings, "dataDir")
        self.data_log_dir = self._directory(settings, "dataLogDir" if "dataLogDir" in settings else "dataDir")
        self.store = Store(str(self.data_dir), str(self.data_log_dir))
        self.myid_path = self.data_dir / "myid"
        self._hidden_myid = self.data_dir / "myid.hidden-by-zk-migration"
        self.own_line = ensemble.members(settings).get(self.myid() or -1)
        self.plain_endpoint = (self.own_line and self.own_line.client) or _endpoint(settings, "clientPort")
        secure = _endpoint(settings, "secureClientPort")
        self.client_ports = {endpoint.port for endpoint in (self.plain_endpoint, secure) if endpoint}
        self.listens_on = self._for_clients(secure, settings)

    @property
    def local_endpoint(self) -> Endpoint:
        host, port = self.listens_on
        return Endpoint("127.0.0.1" if ensemble.is_wildcard(host) else host, port)

    def config(self) -> Properties:
        return files.read_properties(self.install.config)

    def serving(self) -> Serving | None:
        return four_letters.srvr(self.local_endpoint)

    def mode(self) -> str | None:
        serving = self.serving()
        return serving["mode"] if serving else None

    def await_mode(self, modes: Collection[str], timeout: float) -> bool:
        """Wait until it serves in one of these modes; no longer once its process is gone."""
        deadline = time.monotonic() + timeout
        # Each TLS handshake takes CPU from a server that is starting.
        interval = 0.25 if access.current().uses_tls else 0.02
        while not poll(lambda: self.mode() in modes, 1, interval):
            if time.monotonic() > deadline or not poll(self.install.process, _LAUNCH_SECONDS):
                return False
        return True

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

    def start(self) -> None:
        if not self.install.process():
            # A kill or a full disk can leave a log with no header, on which ZooKeeper refuses to start.
            for log in self.store.empty_logs():
                files.move(log, files.unused_name(log.with_name(f"empty.{log.name}"), "aside"))
            # With datadir.autocreate=false it would not make them again itself.
            for directory in self.store.directories:
                files.make_like_parent(directory)
            self.install.service.start()

    def stop(self) -> None:
        """Kill the server: it has no shutdown hook, so SIGTERM is no gentler, only slower."""
        service = self.install.service
        was_running = self.install.process() is not None
        stopping = service.begin_stop()
        if service.is_unit:
            stopping.finish()  # From here on systemd will not restart it.
        else:
            self._kill()
            try:
                stopping.finish()
            except MigrationError:
                # Scripts complain of a server that is gone. One that is not must be heard.
                if was_running and self.install.process():
                    raise
        self._kill()

    def move_data_aside(self, label: str) -> dict[str, str]:
        """Leave the stopped server with no data, and return where each directory went."""
        moved = {str(old): str(files.unused_name(old, label)) for old in self.store.directories if old.exists()}
        for old, new in moved.items():
            files.move(Path(old), Path(new))
        return moved

    def _kill(self) -> None:
        if process := self.install.process():
            process.kill()
            if not poll(lambda: not process.is_alive(), _EXIT_SECONDS, interval=0.002):
                raise MigrationError(f"ZooKeeper, process {process.pid}, outlives SIGKILL. Check its disk.")

    def _directory(self, settings: dict[str, str], key: str) -> Path:
        if not os.path.isabs(settings.get(key, "")):
            raise MigrationError(f"{self.install.config} gives no absolute path as {key}. Give it one.")
        return Path(settings[key])

    def _for_clients(self, secure: Endpoint | None, settings: dict[str, str]) -> Endpoint:
        """Where the brokers, and so our probes, will connect."""
        if access.current().uses_tls:
            takes_both = setup.is_on(settings, self.install.process(), "client.portUnification")
            found, fix = secure or (self.plain_endpoint if takes_both else None), "no secureClientPort. Give it one"
        elif secure:
            found, fix = self.plain_endpoint, "only a TLS port. Set zk_migration_tls_ca_file"
        else:
            found, fix = self.plain_endpoint, "no clientPort. Give it one"
        if not found:
            raise MigrationError(f"{self.install.config} has {fix}.")
        return found


def _endpoint(settings: dict[str, str], key: str) -> Endpoint | None:
    port = whole_number(settings, key, 0)
    return Endpoint(settings.get(f"{key}Address", "0.0.0.0").strip("[]"), port) if port else None
