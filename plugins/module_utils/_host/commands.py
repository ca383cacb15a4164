"""Running the host's own programs."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import tempfile
from typing import Sequence

from .._model.errors import MigrationError
from .processes import Process, running

_SBIN = ("/usr/local/sbin", "/usr/sbin", "/sbin")


class Command:
    """A program started in a session of its own, so that it and any daemon that it leaves outlive us."""

    def __init__(self, argv: Sequence[str], *, label: str | None = None, stdin: str = "") -> None:
        self._label = label or shlex.join(argv)
        # Not a pipe, which a daemon would hold open; and in memory, as the disk may be full.
        self._output = tempfile.TemporaryFile(dir="/dev/shm")  # noqa: SIM115
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), *_SBIN])
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                cwd="/",
                env={**os.environ, "PATH": path, "LC_ALL": "C"},
                start_new_session=True,
            )
        except FileNotFoundError:
            raise MigrationError(f"{argv[0]} is not installed. Install it on this host.") from None
        self._stdin = stdin.encode()

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def process(self) -> Process | None:
        """By which a later call can tell whether it still runs."""
        return next((process for process in running() if process.pid == self._process.pid), None)

    def finish(self, timeout: float = 60) -> str:
        """Wait for it to succeed, and return what it printed."""
        with self._output:
            try:
                self._process.communicate(self._stdin, timeout)
            except subprocess.TimeoutExpired:
                os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait()
                raise MigrationError(f"{self._label} did not end within {timeout:.0f} s.") from None
            self._output.seek(0)
            output = self._output.read().decode(errors="replace")
        if self._process.returncode != 0:
            raise MigrationError(f"{self._label} failed with status {self._process.returncode}: {output.strip()}")
        return output


def run(*argv: str, stdin: str = "") -> str:
    return Command(argv, stdin=stdin).finish()
