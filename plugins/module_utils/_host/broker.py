"""The Kafka broker on this host."""

from __future__ import annotations

import re
from pathlib import Path

from .._model import versions
from .._model.properties import is_true, whole_number
from . import files
from .install import Install

_SESSION_TIMEOUT = "zookeeper.session.timeout.ms"


class Broker:
    """What a broker's files and command line say, at the moment when this is made."""

    def __init__(self, install: Install) -> None:
        self.process = install.process()
        argv = self.process.argv if self.process else ()
        # Kafka takes both "--override a=b" and "--override=a=b".
        self.overrides = dict(re.findall(r"\0--override[\0=]([^=\0]+)=?([^\0]*)", "\0".join(argv)))
        self.settings = {**files.read_properties(install.config).values, **self.overrides}
        self._meta = self._read_meta()

    @property
    def id(self) -> int | None:
        """None for a broker that leaves its id to Kafka and has never started."""
        configured = whole_number(self.settings, "broker.id", whole_number(self.settings, "node.id", -1))
        found = configured if configured >= 0 else int(self._meta.get("broker.id", "-1"))
        return found if found >= 0 else None

    @property
    def cluster_id(self) -> str | None:
        return self._meta.get("cluster.id")

    @property
    def version(self) -> tuple[int, ...] | None:
        paths = self.process.open_files() if self.process else ()
        jars = filter(None, (re.search(r"/kafka_2\.\d+-(\d+)\.(\d+)[^/]*\.jar$", path) for path in paths))
        return next((tuple(map(int, jar.groups())) for jar in jars), None)

    @property
    def session_timeout_ms(self) -> int | None:
        """What it asks ZooKeeper for. None if that depends on its version, which shows only while it runs."""
        if not self.process and _SESSION_TIMEOUT not in self.settings:
            return None
        return whole_number(self.settings, _SESSION_TIMEOUT, versions.kafka_session_timeout_ms(self.version or ()))

    @property
    def uses_tls(self) -> bool | None:
        """None while it is stopped, as a JVM flag may ask for TLS."""
        if "zookeeper.ssl.client.enable" in self.settings:
            return is_true(self.settings, "zookeeper.ssl.client.enable")
        return self.process.system_property("zookeeper.client.secure") == "true" if self.process else None

    def _read_meta(self) -> dict[str, str]:
        directories = self.settings.get("log.dirs") or self.settings.get("log.dir", "/tmp/kafka-logs")
        paths = (Path(directory.strip(), "meta.properties") for directory in directories.split(","))
        return next((files.read_properties(path).values for path in paths if path.is_file()), {})
