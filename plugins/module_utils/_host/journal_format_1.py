"""Events that release 0.1.0 journalled, as today's format has them. The file itself is never rewritten."""

from __future__ import annotations

import re
from typing import Any

from .._core.endpoints import ConnectString, Endpoint
from .._core.zxid import from_hex

_RENAMED = {"order": "plan", "setback": "failure"}
# That format kept what a user's command printed, which may hold a password.
_COMMANDS_OUTPUT = re.compile(r"((?:command|start|stop) failed with status -?\d+): .*", re.DOTALL)


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    event = {_RENAMED.get(key, key): value for key, value in stored.items()}
    event.update({key: from_hex(event[key]) for key in ("mark", "last_zxid") if key in event})
    event.update({key: _COMMANDS_OUTPUT.sub(r"\1.", event[key]) for key in ("trouble", "failure") if event.get(key)})
    if event["event"] == "adopted":
        event["event"] = "backed_up"
    elif event["event"] == "configured":
        observing, route = {"source_groups": {}, **event["joined"]["observing"]}, event["joined"]["route"]
        topology = route and {"source_endpoints": _voters(observing, route), **route}
        event["joined"] = {"observing": observing, "topology": topology}
    elif event["event"] == "armed":
        registrations = event["plan"]["registrations"] = event["plan"].pop("witness")
        registrations["brokers"] = {n: list(map(from_hex, ids)) for n, ids in registrations["brokers"].items()}
    return event


def _voters(observing: dict[str, Any], route: dict[str, Any]) -> list[str]:
    """That format kept the source's hosts, and a client port only in the brokers' connect string."""
    ports = {endpoint.port for endpoint in ConnectString.parse(route["source_connect"]).endpoints}
    return [str(Endpoint(each["host"], port)) for each in observing["source_servers"] for port in ports]
