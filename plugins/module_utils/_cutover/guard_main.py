"""The guard's process."""

from __future__ import annotations

import sys

from .._dest.server import Dest
from .._run.handover import decode
from .attempt import Attempt
from .guard import Guard
from .holder import Holder
from .protocol import Role
from .standby import Standby
from .switch import Switch

_GUARDS = {Role.RESTARTER: Guard, Role.STANDBY: Standby, Role.HOLDER: Holder}


def main() -> None:
    """Its plan is in the journal; the keys, which must stay off the disk, come on stdin."""
    overrides, credentials, key, arming_seconds = decode(sys.stdin.read())
    credentials.use()
    dest = Dest(overrides)
    switch = Switch(dest, Attempt(dest).plan)
    _GUARDS[switch.place.role](switch).run(key.encode(), arming_seconds)
