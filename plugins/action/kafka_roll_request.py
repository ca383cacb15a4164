# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils._model.roll_types import BrokerReport, Request

ARGUMENT_SPEC: dict[str, Any] = {
    "group": {"type": "str", "required": True},
    "registered_as": {"type": "str", "required": True},
    "hosts": {"type": "list", "elements": "str"},
    "has_settings": {"type": "bool", "default": False},
    "probe_host": {"type": "str"},
    "zookeeper": {"type": "str"},
    "excused_brokers": {"type": "list", "elements": "str", "default": []},
    "excused_topics": {"type": "list", "elements": "str", "default": []},
    "max_parallel": {"type": "int"},
    "max_brokers": {"type": "int"},
    "through_servers": {"type": "list", "elements": "int"},
    "before_tasks": {"type": "path"},
    "edit_tasks": {"type": "path"},
    "after_tasks": {"type": "path"},
}


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, options = self.validate_argument_spec(ARGUMENT_SPEC)
        brokers, silent = _reports(options["group"], options["registered_as"], task_vars or {})
        if options["hosts"] == [] and not any(report["is_interrupted"] for report in brokers.values()):
            return {"changed": False, "is_needed": False}
        for name in ("max_parallel", "max_brokers"):
            if options[name] is not None and options[name] < 1:
                raise AnsibleActionFail(f"zk_migration_roll_{name} must be 1 or more, not {options[name]}.")
        if not brokers:
            reasons = (f"{host}: {reason}" for host, reason in silent.items())
            raise AnsibleActionFail("\n- ".join(["No broker could be inspected.", *reasons]))
        # The config of one that is down or half restarted may be the very thing that is wrong.
        soundest = min(brokers, key=lambda host: _doubts(brokers[host]))
        request = Request(
            brokers=brokers,
            silent=silent,
            hosts=options["hosts"],
            has_settings=options["has_settings"],
            excused_brokers=_names(options["excused_brokers"]),
            excused_topics=_names(options["excused_topics"]),
            max_parallel=options["max_parallel"],
            max_brokers=options["max_brokers"],
            through_servers=options["through_servers"],
        )
        return {
            "changed": False,
            "is_needed": True,
            "request": request,
            "probe_host": options["probe_host"] or soundest,
            "zookeeper": options["zookeeper"] or brokers[soundest]["zookeeper"],
            "hooks": {name: _hook(name, options[f"{name}_tasks"]) for name in ("before", "edit", "after")},
        }


def _reports(group: str, variable: str, task_vars: Mapping[str, Any]) -> tuple[dict[str, BrokerReport], dict[str, str]]:
    hosts = task_vars["groups"].get(group)
    if not hosts:
        raise AnsibleActionFail(
            f"The inventory has no hosts in a group {group}. Add them, or set zk_migration_broker_group."
        )
    brokers, silent = {}, {}
    for host in hosts:
        result = task_vars["hostvars"][host].get(variable) or {"msg": "--limit or an earlier error left it out"}
        if "broker" in result:
            brokers[host] = dict(result["broker"])
        else:
            silent[host] = str(result.get("msg", "it gave no report")).strip()
    return brokers, silent  # type: ignore[return-value]


def _names(given: list[str]) -> list[str]:
    """As a survey in AWX gives them, they may have spaces between them."""
    return " ".join(given).split()


def _doubts(report: BrokerReport) -> tuple[bool, ...]:
    return report["started_at"] is None, report["is_interrupted"], report["is_stale"]


def _hook(name: str, path: str | None) -> list[str]:
    if path and not Path(path).is_file():
        raise AnsibleActionFail(f"There is no file {Path(path).absolute()}. Correct zk_migration_roll_{name}_tasks.")
    return [str(Path(path).absolute())] if path else []
