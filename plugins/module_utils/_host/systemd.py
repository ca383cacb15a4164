"""What systemd says of its units."""

from __future__ import annotations

import os
from typing import Iterable, Sequence

from . import commands

# The units that systemd stops along with one. It stops the first kind even when told to ignore dependencies.
BOUND = ("BoundBy", "PropagatesStopTo")
DEPENDENT = (*BOUND, "RequiredBy", "RequisiteOf", "ConsistsOf")


def is_running() -> bool:
    return os.path.isdir("/run/systemd/system")


def show(units: Iterable[str], *keys: str) -> list[dict[str, str]]:
    """These properties of each unit."""
    if not (names := list(units)):
        return []
    output = commands.run("systemctl", "show", f"--property={','.join(keys)}", "--", *names)
    shown: list[dict[str, str]] = []
    for block in output.split("\n\n"):
        shown.append(dict.fromkeys(keys, ""))
        for key, _, value in (line.partition("=") for line in block.splitlines()):
            shown[-1][key] = f"{shown[-1].get(key, '')} {value}".strip()
    return shown


def unit_property(name: str, key: str) -> str:
    return show([name], key)[0][key]


def active_dependents(name: str, ties: Sequence[str] = DEPENDENT) -> list[str]:
    """The running units that a stop of this one would take down, directly or through each other."""
    found: set[str] = set()
    seen, newest = {name}, show([name], *ties)
    while following := {each for unit in newest for tie in ties for each in unit[tie].split()} - seen:
        seen |= following
        ties = DEPENDENT
        units = show(following, "Id", "ActiveState", *ties)
        newest = [unit for unit in units if unit["ActiveState"] in ("active", "activating")]
        found.update(unit["Id"] for unit in newest)
    return sorted(found)


def own_scope(description: str) -> list[str]:
    """What to put before a command so that it outlives an SSH session whose processes are killed at logout."""
    if not is_running() or os.geteuid() != 0:
        return []
    return ["systemd-run", "--scope", "--quiet", f"--description={description}"]
