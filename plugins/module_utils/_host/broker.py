"""The Kafka broker on this host."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Mapping

from .._model import versions
from .._model.endpoints import CONNECT
from .._model.errors import MigrationError
from .._model.partitions import MIN_ISR
from .._model.properties import is_true, whole_number
from . import files
from .install import Install

_SESSION_TIMEOUT = "zookeeper.session.timeout.ms"
_TLS = "zookeeper.ssl.client.enable"
_NEEDED = (CONNECT, MIN_ISR, _SESSION_TIMEOUT, _TLS, "broker.id", "node.id", "log.dirs", "log.dir")
_JAR = re.compile(r"/kafka_2\.\d+-(\d+)\.(\d+)[^/]*\.jar( \(deleted\))?$")


def from_providers(settings: Mapping[str, str | None]) -> list[str]:
    """The keys that we must read, and whose values only Kafka can look up."""
    return [key for key in _NEEDED if "${" in (settings.get(key) or "")]


class Broker:
    """What a broker's files and command line say, at the moment when this is made."""

    def __init__(self, install: Install) -> None:
        self.process = install.process()
        argv = self.process.argv if self.process else ()
        # Kafka takes both "--override a=b" and "--override=a=b", and each with one dash.
        self.overrides = dict(re.findall(r"\0--?override[\0=]([^=\0]+)=?([^\0]*)", "\0".join(argv)))
        self.settings = {**files.read_properties(install.config).values, **self.overrides}
        if provided := from_providers(self.settings):
            raise MigrationError(
                f"A config provider gives {', '.join(provided)}, and only Kafka can read it. "
                f"Write the value itself in {install.config}."
            )
        self._meta = self._read_meta()

    @property
    def id(self) -> int | None:
        """None for a broker that leaves its id to Kafka and has never started."""
        configured = whole_number(self.settings, "node.id", whole_number(self.settings, "broker.id", -1))
        # Kafka starts under no other id than its data's, and a stopped broker no longer shows its --override.
        found = whole_number(self._meta, "broker.id", configured)
        return found if found >= 0 else None

    @property
    def cluster_id(self) -> str | None:
        return self._meta.get("cluster.id")

    @property
    def version(self) -> tuple[int, ...] | None:
        jars = filter(None, map(_JAR.search, self.process.open_files() if self.process else ()))
        return next(((int(jar[1]), int(jar[2])) for jar in jars), None)

    @property
    def session_timeout_ms(self) -> int | None:
        """What it asks ZooKeeper for. None if that depends on its version, which shows only while it runs."""
        if not self.process and _SESSION_TIMEOUT not in self.settings:
            return None
        return whole_number(self.settings, _SESSION_TIMEOUT, versions.kafka_session_timeout_ms(self.version or ()))

    @property
    def uses_tls(self) -> bool | None:
        """None if it is stopped and only a JVM flag could ask for TLS. No setting turns that flag off."""
        if is_true(self.settings, _TLS):
            return True
        if not self.process:
            return None
        return (self.process.system_property("zookeeper.client.secure") or "").lower() == "true"

    def _read_meta(self) -> dict[str, str]:
        directories = self.settings.get("log.dirs") or self.settings.get("log.dir", "/tmp/kafka-logs")
        for directory in map(str.strip, directories.split(",")):
            try:
                place = self.process.resolve(directory) if self.process else Path(directory)
                meta = files.read_properties(place / "meta.properties").values
            except PermissionError:
                raise
            except (OSError, MigrationError):
                continue  # A broker runs on without a disk that has failed.
            if meta.keys() & {"broker.id", "cluster.id"}:
                return meta
        return {}
