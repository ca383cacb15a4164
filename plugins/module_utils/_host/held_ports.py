"""Holding open, for a moment, ports on which nothing listens yet.

A firewall that rejects a connection looks just like a port with no listener, so only a listener shows the way open.
"""

from __future__ import annotations

import errno
import subprocess
import sys
from contextlib import ExitStack
from typing import Iterable

from . import network, processes, systemd

_MARK = "zk-migration-held-ports"
_LONGEST_SECONDS = 60


def hold(host: str, ports: Iterable[int]) -> list[int]:
    """Listen until `release`, in a process that does nothing else. Returns the ports that something else has."""
    release()
    held, taken = [], []
    with ExitStack() as stack:
        for port in ports:
            try:
                listener = stack.enter_context(network.bound_socket(network.wildcard_for(host), port))
                listener.listen()
                held.append(listener.fileno())
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
                taken.append(port)
        if held:
            sleep = [sys.executable, "-I", "-c", f"import time; time.sleep({_LONGEST_SECONDS})", _MARK]
            silent = subprocess.DEVNULL
            argv = [*systemd.own_scope("Port check by kafka_ops.zk_migration"), *sleep]
            subprocess.Popen(argv, pass_fds=held, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
    return taken


def release() -> None:
    for holder in processes.with_last_argument(_MARK):
        holder.kill()
