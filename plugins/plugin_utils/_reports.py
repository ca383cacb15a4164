"""The hosts' reports, as the survey role has registered them."""

from __future__ import annotations

import json
from typing import Any, Mapping, Sequence

from ..module_utils._model.survey.hosts import Choices, Hosts


def of(role: str, names: Sequence[str], task_vars: Mapping[str, Any]) -> dict[str, Any]:
    return {name: plain(task_vars["hostvars"][name].get(f"_zk_migration_{role}_report", {})) for name in names}


def plain(value: Any) -> Any:
    """Ansible's own containers template each item on the way out."""
    return json.loads(json.dumps(value))


def hosts(dests: Sequence[str], brokers: Sequence[str], choices: Choices, task_vars: Mapping[str, Any]) -> Hosts:
    of_dests, of_brokers = of("dest", dests, task_vars), of("broker", brokers, task_vars)
    of_sources = plain(task_vars.get("_zk_migration_source_reports", {})).get("results", ())
    steps = ("_zk_migration_ports", "_zk_migration_held_ports")
    ports = [(name, task_vars["hostvars"][name].get(step, {})) for step in steps for name in dests]
    return Hosts(
        dests=_read(of_dests),
        brokers=_read(of_brokers),
        unread_dests=_unread(of_dests),
        unread_brokers=_unread(of_brokers),
        choices=choices,
        closed_ports={
            **{name: result["msg"] for name, result in ports if result.get("failed")},
            **{name: report["closed_ports"] for name, report in of_brokers.items() if report.get("closed_ports")},
        },
        sources=_read({report["item"]: report for report in of_sources}),
    )


def _read(reports: Mapping[str, Any]) -> dict[str, Any]:
    return {name: report["facts"] for name, report in reports.items() if "facts" in report}


def _unread(reports: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: report.get("problem") or report.get("msg") or "It was not surveyed."
        for name, report in reports.items()
        if "facts" not in report
    }
