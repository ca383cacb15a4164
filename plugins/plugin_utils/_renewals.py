"""Keeping a dest's lock for as long as the playbook runs, though it may work on other hosts for hours."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from typing import Callable

from ansible.utils.display import Display

from ..module_utils._run.lock import LEASE_SECONDS, renewal
from ..module_utils._run.run_id import has_died_here

_INTERVAL_SECONDS = LEASE_SECONDS / 4
_LOOK_SECONDS = 0.5


def keep_up(run_in_shell: Callable[[str], object], run_id: str) -> None:
    """Renew it every few seconds, in a process that outlives this task and ends with the playbook."""
    if os.fork():
        return
    try:
        _let_go_of_ansible()
        renewed = time.monotonic()
        while not has_died_here(run_id):
            if time.monotonic() - renewed > _INTERVAL_SECONDS:
                renewed = time.monotonic()
                # The host may be back for the next one.
                with suppress(Exception):
                    run_in_shell(renewal(run_id))
            time.sleep(_LOOK_SECONDS)
    finally:
        os._exit(0)


def _let_go_of_ansible() -> None:
    """Whoever reads the playbook's output would wait for this process too."""
    Display().display = lambda *_, **__: None
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        os.dup2(nothing, descriptor)
