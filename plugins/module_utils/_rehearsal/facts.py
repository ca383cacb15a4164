"""A dest's newest rehearsal, as its journal shows it."""

from __future__ import annotations

import hashlib
import json
from typing import Collection

from .._core.facts import Facts
from .._dest.config import DestConfig
from .._dest.server import Dest
from .._host.journal import rehearsal_stage
from .._zookeeper.ensemble import Server
from .plan import OPEN, PASSED, Verdict

# Other flags may differ from start to start, as the name of a GC log does.
_FLAGS = ("-Dzookeeper.", "-Djava.security.", "-Djute.", "-Xmx")


class RehearsalFacts(Facts):
    def __init__(self, dest: Dest, config: DestConfig) -> None:
        began, ended = config.last("rehearsing"), config.last("rehearsed")
        self.number: int = began["number"]
        self.time: float = began["time"]
        self.dest_servers: list[Server] = began["dest_servers"]
        self.is_open = rehearsal_stage(config.events) == "rehearsing"
        unfinished = Verdict(outcome=OPEN, election_seconds=None, write_seconds=None, causes={})
        self.verdict: Verdict = unfinished if self.is_open else ended["verdict"]
        # It passed, and the user has changed no setting here since.
        self.stands = self.verdict["outcome"] == PASSED and ended["settings_hash"] == settings_hash(dest, began["keys"])


def settings_hash(dest: Dest, rehearsals_keys: Collection[str]) -> str:
    """Of the user's own settings, in zoo.cfg and in the running JVM's flags."""
    own = {key: value for key, value in DestConfig(dest).original().values.items() if key not in rehearsals_keys}
    process = dest.install.process()
    flags = [flag for flag in process.jvm_flags() if flag.startswith(_FLAGS)] if process else []
    return hashlib.sha256(json.dumps([own, flags], sort_keys=True).encode()).hexdigest()
