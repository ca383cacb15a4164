"""The guard's process. Its order is in the journal; the keys, which must stay off the disk, come on stdin."""

from __future__ import annotations

import json
import sys

from .._host import access
from .._host.dest import Dest
from .._host.install import ZOOKEEPER, Install
from .attempt import Attempt
from .guard import Guard
from .switch import Switch


def main() -> None:
    launch = json.load(sys.stdin)
    access.use(access.Access(**launch["access"]))
    dest = Dest(Install.discover(ZOOKEEPER, launch["install"]))
    Guard(Switch(dest, Attempt(dest).order)).run(launch["key"].encode(), launch["arming_seconds"])
