"""The report as one HTML page."""

from __future__ import annotations

import math
import time
from pathlib import Path
from typing import Any, Mapping

import jinja2

from .._survey import summary

_TEMPLATE = Path(__file__).parents[3] / "roles" / "report" / "templates" / "report.html.j2"


def render(report: Mapping[str, Any]) -> str:
    # Not Ansible's templar, which escapes nothing: host names and znode paths are other people's text.
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["utc"] = lambda when: time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(when))
    environment.filters["rehearsal"] = summary.rehearsal
    return environment.from_string(_TEMPLATE.read_text("utf-8")).render(report, cutovers=_cutovers(report["dests"]))


def _cutovers(dests: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each attempt with all its hosts' parts in it, the newest first."""
    parts: dict[int, dict[str, Any]] = {}
    for name, history in dests.items():
        for attempt in history["attempts"] if history else ():
            parts.setdefault(attempt["number"], {})[name] = attempt
    return [_cutover(parts[number]) for number in sorted(parts, reverse=True)]


def _cutover(hosts: Mapping[str, Any]) -> dict[str, Any]:
    first = next(iter(hosts.values()))
    ends = {name: part["served_after"] or max(part["states"].values(), default=0) for name, part in hosts.items()}
    return {
        **{key: first[key] for key in ("number", "time", "timer_seconds", "expiry_seconds")},
        "outcome": next((part["outcome"] for part in hosts.values() if part["outcome"]), "open"),
        "span": math.ceil(max(first["expiry_seconds"] or first["timer_seconds"], *ends.values()) * 1.05),
        "hosts": {name: {**part, "end": ends[name]} for name, part in hosts.items()},
    }
