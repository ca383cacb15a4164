# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import json
from typing import Any

from ansible.errors import AnsibleActionFail

from ..plugin_utils._remote import KazooAction


class ActionModule(KazooAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host = task_vars["inventory_hostname"]
        if settings := args.pop("settings", None):
            if not isinstance(settings, dict):
                raise AnsibleActionFail("The settings must be a dictionary, such as {num.io.threads: 16}.")
            # As one string: no_log on a dictionary would blot every "1" and "true" out of the result.
            args["settings_json"] = json.dumps({key: _spelt(value) for key, value in settings.items()})
        if args.get("step") == "stop" and (clearance := args.get("clearance")) is not None:
            if host not in clearance.get("hosts", ()):
                raise AnsibleActionFail(f"The clearance is not for {host}. Get one from kafka_roll_monitor.")
            if host in clearance["adopted"]:
                args["step"] = "adopt"
            args["clearance"] = {
                "roll": clearance["roll"],
                "excused": clearance["excused"],
                "was_down": host in clearance["excused_down"],
            }
        return self.call_module(args, task_vars)

    def luggage(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        return super().luggage(task_vars) if self._task.args.get("departure") else {}


def _spelt(value: object) -> str | None:
    """A YAML value as Kafka wants it written."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ",".join(map(str, value))
    return None if value is None else str(value).strip()
