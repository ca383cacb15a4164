"""Why a dest that was started as a voter does not serve."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Iterator

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._dest.server import Dest
from .._host import commands, network
from .plan import RehearsalPlan

# Only these are shown: other lines of a log may hold anything.
_TELLING = re.compile(
    r"\b\w*(SSL|Sasl|Certificate|Validator|Login|UnknownHost|Bind|OutOfMemory|Config)\w*(Exception|Error): .{1,200}"
)
_FIRST_LINE = "Reading configuration from"
_LOG_BYTES, _LOG_LINES = 4 << 20, 20000


def of_no_quorum(dest: Dest, plan: RehearsalPlan) -> str:
    # Before the ports are tried, which a server that wants TLS logs as an error.
    errors = filter(None, map(first_error, _logs(dest)))
    logged = next((f"Its log has: {error}." for error in errors), "Its log says why.")
    if not dest.install.process():
        return f"ZooKeeper exits when it is started as a voter. {logged}"
    ports = (Endpoint(server["host"], server["election_port"]) for server in plan.dest_servers)
    closed = [f"{port} ({error.strerror or error})" for port in ports if (error := network.connection_error(port))]
    if closed:
        return f"It joined no quorum, and cannot reach {', '.join(closed)}. Check that address, and the firewall."
    return (
        f"It joined no quorum in {plan.patience_seconds:.0f} s, though every election port is open. {logged} "
        "Check quorum TLS and SASL between the dests, and that each resolves the others' names alike."
    )


def first_error(log: str) -> str | None:
    """Since the server last started."""
    _, first_line, since = log.rpartition(_FIRST_LINE)
    found = _TELLING.search(since) if first_line else None
    return found[0].strip().rstrip(".") if found else None


def _logs(dest: Dest) -> Iterator[str]:
    """The end of each that its process writes, and what systemd has kept."""
    process = dest.install.process()
    for path in filter(re.compile(r"/.*\.(log|out)").fullmatch, process.open_files() if process else ()):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _LOG_BYTES))
            yield file.read().decode(errors="replace")
    if (service := dest.install.service).is_unit:
        with suppress(MigrationError):
            yield commands.run("journalctl", f"--unit={service.name}", f"--lines={_LOG_LINES}", "--output=cat")
