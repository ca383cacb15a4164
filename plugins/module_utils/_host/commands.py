"""Running the host's own programs."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import tempfile
from typing import IO, Sequence

from .._core.errors import MigrationError
from .processes import Process, running
from .waiting import poll

_POLL_SECONDS = 0.002
_SBIN = ("/usr/local/sbin", "/usr/sbin", "/sbin")


class Command:
    """A program started in a session of its own, so that it and any daemon that it leaves outlive us.

    One that has a `label` is the user's. Its text and what it prints may hold a password, so neither is kept.
    """

    def __init__(self, argv: Sequence[str], *, label: str | None = None, stdin: str = "") -> None:
        self._label = label or shlex.join(argv)
        self._output = _in_memory()
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), *_SBIN])
        with _in_memory() as given:
            given.write(stdin.encode())
            given.seek(0)
            try:
                self._process = subprocess.Popen(
                    argv,
                    stdin=given,
                    stdout=subprocess.DEVNULL if label else self._output,
                    stderr=subprocess.STDOUT,
                    cwd="/",
                    env={**os.environ, "PATH": path, "LC_ALL": "C"},
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise MigrationError(f"{argv[0]} is not installed. Install it on this host.") from None

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def process(self) -> Process | None:
        """By which a later call can tell whether it still runs."""
        return next((process for process in running() if process.pid == self._process.pid), None)

    def finish(self, timeout: float = 60) -> str:
        """Wait for it to succeed, and return what it printed."""
        if not poll(self.has_ended, timeout, _POLL_SECONDS):
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            raise MigrationError(f"{self._label} did not end within {timeout:.0f} s.")
        with self._output as file:
            file.seek(0)
            output = file.read().decode(errors="replace")
        if status := self._process.returncode:
            raise failure(self._label, status, output)
        return output


def failure(label: str, status: int, output: str = "") -> MigrationError:
    why = f": {output.strip()}" if output else ". Run it by hand on this host to see why."
    return MigrationError(f"{label} failed with status {status}{why}")


def run(*argv: str, stdin: str = "") -> str:
    return Command(argv, stdin=stdin).finish()


def collect_garbage(jvm: Process, timeout: float) -> None:
    """With the jcmd inside that JVM's own Java, 9 or later. Its user may own that program, so root must not run it."""
    user, group = jvm.owner()
    as_owner = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--"]
    jcmd = [os.readlink(f"/proc/{jvm.pid}/exe"), "-Xmx16m", "--module", "jdk.jcmd/sun.tools.jcmd.JCmd"]
    Command([*as_owner, *jcmd, str(jvm.pid), "GC.run"]).finish(timeout)


def _in_memory() -> IO[bytes]:
    """Not a pipe, which a daemon would hold open; and not on the disk, which may be full."""
    return tempfile.TemporaryFile(dir="/dev/shm")
