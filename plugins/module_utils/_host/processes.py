"""Running processes, as /proc shows them."""

from __future__ import annotations

import os
import re
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Collection, Iterator

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from . import jvm_flags, network
from .waiting import poll

_EXIT_SECONDS = 30
_LISTENING = "0A"  # as /proc/net/tcp spells it
_IDLE_SECONDS = 0.15
# Of /proc/PID/stat, counted from the state.
_CPU_FIELDS, _START_TIME_FIELD = slice(11, 13), 19


@dataclass(frozen=True)
class Process:
    pid: int
    argv: tuple[str, ...]
    start_ticks: int  # tells it from a later process with the same id

    @property
    def _proc(self) -> Path:
        return Path("/proc", str(self.pid))

    def is_alive(self) -> bool:
        """True until its last thread is gone: one that is still dying can still write."""
        try:
            stat = _stat(self.pid)
            is_zombie = stat[0] == "Z" and len(os.listdir(self._proc / "task")) == 1
        except (FileNotFoundError, ProcessLookupError):
            return False
        return int(stat[_START_TIME_FIELD]) == self.start_ticks and not is_zombie

    def kill(self) -> None:
        """And wait until it is gone."""
        self.send_kill()
        if not poll(lambda: not self.is_alive(), _EXIT_SECONDS, interval=0.002):
            raise MigrationError(f"Process {self.pid}, {self.argv[0]}, outlives SIGKILL. Check this host's disk.")

    def send_kill(self) -> None:
        """It runs no more code of its own, though a write that it has begun may still end."""
        self._send(signal.SIGKILL)

    def freeze(self) -> None:
        self._send(signal.SIGSTOP)
        poll(lambda: self.is_frozen() or not self.is_alive(), _EXIT_SECONDS, interval=0.002)

    def thaw(self) -> None:
        self._send(signal.SIGCONT)

    def is_frozen(self) -> bool:
        with suppress(FileNotFoundError, ProcessLookupError):
            return _stat(self.pid)[0] == "T" and self.is_alive()
        return False

    def is_idle(self) -> bool:
        """Whether it takes next to no CPU for a moment."""
        before = _cpu_ticks(self.pid)
        time.sleep(_IDLE_SECONDS)
        return _cpu_ticks(self.pid) - before <= 1

    def started_at(self) -> float:
        """Up to a tick early."""
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + self.start_ticks / os.sysconf("SC_CLK_TCK")

    def owner(self) -> tuple[int, int]:
        """The ids of its user and its group. Its directory in /proc is root's if it has been given a capability."""
        user, group = re.findall(r"^[UG]id:\s+(\d+)", (self._proc / "status").read_text(), re.MULTILINE)
        return int(user), int(group)

    def resolve(self, path: str) -> Path:
        """A path as this process means it."""
        return Path(path) if os.path.isabs(path) else Path(os.readlink(self._proc / "cwd"), path)

    def systemd_unit(self) -> str | None:
        cgroups = (self._proc / "cgroup").read_text()
        match = re.search(r"^\d+:(?:name=systemd)?:.*/([^/\n]+)\.service$", cgroups, re.MULTILINE)
        return match[1] if match else None

    def open_files(self) -> Iterator[str]:
        for descriptor in (self._proc / "fd").iterdir():
            with suppress(FileNotFoundError):
                yield os.readlink(descriptor)

    def connections(self, ports: Collection[int]) -> list[Endpoint]:
        """Its own ends of the TCP connections that it has made to these ports."""
        ours, rows = set(self.open_files()), self._sockets()
        return [_endpoint(row[1]) for row in rows if _endpoint(row[2]).port in ports and f"socket:[{row[9]}]" in ours]

    def listens_on(self, port: int) -> bool:
        listeners = (row for row in self._sockets() if row[3] == _LISTENING)
        found = {f"socket:[{row[9]}]" for row in listeners if _endpoint(row[1]).port == port}
        return bool(found) and not found.isdisjoint(self.open_files())

    def jvm_flags(self) -> list[str]:
        environment = dict(entry.partition("=")[::2] for entry in self._read(f"{self._proc}/environ").split("\0"))
        if "JDK_JAVA_OPTIONS" in environment and self._is_java_8():
            del environment["JDK_JAVA_OPTIONS"]
        return list(jvm_flags.in_order(self.argv, environment, self._read))

    def system_property(self, name: str) -> str | None:
        """The value that a -D flag gives a JVM."""
        values = [flag.partition("=")[2] for flag in self.jvm_flags() if flag.startswith(f"-D{name}=")]
        return values[-1] if values else None

    def _send(self, signal_number: int) -> None:
        with suppress(ProcessLookupError):
            if self.is_alive():
                os.kill(self.pid, signal_number)

    def _sockets(self) -> list[list[str]]:
        """The TCP sockets of its network namespace."""
        tables = (self._read(f"{self._proc}/net/{name}") for name in ("tcp", "tcp6"))
        return [line.split() for table in tables for line in table.split("\n")[1:-1]]

    def _is_java_8(self) -> bool:
        return not ((self._proc / "exe").resolve().parent.parent / "lib/modules").exists()

    def _read(self, path: str) -> str:
        """Empty if it cannot be read: the process may have gone, and a source host is surveyed without root."""
        with suppress(OSError):
            return os.fsdecode(self.resolve(path).read_bytes())
        return ""


def running(*having: str) -> Iterator[Process]:
    """All of them, or those with any of these texts in their command line."""
    wanted = [os.fsencode(text) for text in having]
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/cmdline", "rb", buffering=0) as file:
                command_line = file.readall()
            if command_line and (not wanted or any(text in command_line for text in wanted)):
                argv = tuple(os.fsdecode(command_line).rstrip("\0").split("\0"))
                yield Process(int(name), argv, int(_stat(int(name))[_START_TIME_FIELD]))
        except (FileNotFoundError, ProcessLookupError):
            continue


def with_last_argument(text: str) -> list[Process]:
    return [process for process in running(text) if process.argv[-1] == text]


def _endpoint(text: str) -> Endpoint:
    """As /proc/net/tcp spells it: hex, in words of the machine's byte order."""
    address, _, port = text.partition(":")
    words = (int(address[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(address), 8))
    return Endpoint(network.canonical(b"".join(words)), int(port, 16))


def _cpu_ticks(pid: int) -> int:
    return sum(map(int, _stat(pid)[_CPU_FIELDS]))


def _stat(pid: int) -> list[str]:
    with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
        return file.readall().rpartition(b")")[2].decode().split()


def require_root() -> None:
    """Without it, other users' processes and files would pass for missing."""
    if os.geteuid() != 0:
        raise MigrationError("This needs root. Add --become, or set ansible_become.")
