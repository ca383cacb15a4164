"""A run's name: readable in a refusal, and enough for a later run on the same controller to look for it."""

from __future__ import annotations

import os
import re
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Iterable


def of_this_run(tags: Iterable[str]) -> str:
    """Call it from an action plugin, whose parent process is the playbook's."""
    began = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime())
    return f"{','.join(sorted(tags))} since {began}, process {os.getppid()} on {_controller()}"


def has_died_here(run_id: str) -> bool:
    match = re.search(r"process (\d+) on (.*)$", run_id)
    if not match or match[2] != _controller():
        return False
    try:
        os.kill(int(match[1]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    # In a container whose first process reaps no orphans, a killed playbook stays as a zombie.
    with suppress(OSError):
        return Path("/proc", match[1], "stat").read_text().rpartition(")")[2].split()[0] == "Z"
    return False


def _controller() -> str:
    # Containers can share a host name and still not see each other's processes.
    with suppress(OSError):
        return f"{socket.gethostname()} ({os.readlink('/proc/self/ns/pid')})"
    return socket.gethostname()
