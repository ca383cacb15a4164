"""The Kafka broker on this host."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Iterator, Mapping

from .._core import versions
from .._core.endpoints import AUTHORIZER_URL, CONNECT, ConnectString, Endpoint
from .._core.errors import MigrationError, or_problem
from .._core.properties import is_true, whole_number
from .._host import files, network
from .._host.install import Install
from .partitions import MIN_ISR

_SESSION_TIMEOUT = "zookeeper.session.timeout.ms"
_TLS = "zookeeper.ssl.client.enable"
_NEEDED = (CONNECT, AUTHORIZER_URL, MIN_ISR, _SESSION_TIMEOUT, _TLS, "broker.id", "node.id", "log.dirs", "log.dir")
_CONNECT_KEY = re.compile(r"(zookeeper|zk).*(connect|url|quorum|hosts?|servers?|address|string)$", re.IGNORECASE)
_SECRET_KEY = re.compile(r"password|passwd|secret|jaas|token|credential|license|user\.info|\.key$", re.IGNORECASE)
# No JVM reads its config sooner after its start, and the kernel's start time is rounded down.
_SOONEST_READ_SECONDS = 0.03
_JAR = re.compile(r"/kafka_2\.\d+-(\d+)\.(\d+)[^/]*\.jar( \(deleted\))?$")


def from_providers(settings: Mapping[str, str | None]) -> list[str]:
    """The keys that we must read, and whose values only Kafka can look up."""
    return [key for key in _NEEDED if "${" in (settings.get(key) or "")]


class Broker:
    """What a broker's files and command line say, at the moment when this is made."""

    def __init__(self, install: Install) -> None:
        self._install = install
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
        self._metas = dict(self._read_metas())
        self._meta = next(iter(self._metas.values()), {})
        self.cluster_id = self._meta.get("cluster.id")
        # The settings that move with the cluster.
        self.connect_strings = {key: self.settings[key] for key in (CONNECT, AUTHORIZER_URL) if self.settings.get(key)}

    @property
    def id(self) -> int | None:
        """None for a broker that leaves its id to Kafka and has never started."""
        configured = whole_number(self.settings, "node.id", whole_number(self.settings, "broker.id", -1))
        # Kafka starts under no other id than its data's, and a stopped broker no longer shows its --override.
        found = whole_number(self._meta, "broker.id", configured)
        return found if found >= 0 else None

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

    @property
    def min_isr(self) -> int:
        return whole_number(self.settings, MIN_ISR, 1)

    @property
    def has_read_its_config(self) -> bool:
        """Whether the file is as it was when the running process started."""
        if not self.process:
            return False
        return files.changed_at(self._install.config) <= self.process.started_at() + _SOONEST_READ_SECONDS

    @property
    def has_stopped_cleanly(self) -> bool:
        """Kafka's last act is to mark each log directory that has not failed. With no data there is no telling."""
        return not self._metas or any((place / ".kafka_cleanshutdown").exists() for place in self._metas)

    def other_connect_strings(self) -> dict[str, ConnectString]:
        """The other settings that read as one. A name in them is looked up, so a likely secret is passed over."""
        found = {}
        for key, value in self.settings.items():
            is_likely = _CONNECT_KEY.search(key) or re.search(r":\d+(/|,|$)", value)
            text = re.sub("^(zk|zookeeper)://", "", value)
            # Any other URL may have a password or a key in it.
            if is_likely and key != CONNECT and not _SECRET_KEY.search(key) and not re.search("://|[@?]", text):
                with suppress(MigrationError):
                    found[key] = ConnectString.parse(text)
        return found

    def refuse_unless_usable(self) -> None:
        """We must be able to read its connect strings, and to see its process if it runs."""
        if not self.settings.get(CONNECT):
            raise MigrationError(f"{self._install.config} has no {CONNECT}. Is this a broker that uses ZooKeeper?")
        for key, text in self.connect_strings.items():
            if isinstance(problem := or_problem(partial(ConnectString.parse, text)), str):
                raise MigrationError(f"{key} in {self._install.config}: {problem}")
        if not self.process:
            listeners = self.settings.get("listeners") or f"PLAINTEXT://:{self.settings.get('port', 9092)}"
            found = re.findall(r"://\[?([^,\]]*)\]?:(\d+)", listeners)
            self._install.refuse_if_unseen(network.from_here(Endpoint(h or "0.0.0.0", int(port))) for h, port in found)

    def _read_metas(self) -> Iterator[tuple[Path, dict[str, str]]]:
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
                yield place, meta
