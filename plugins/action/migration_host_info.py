# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import time
from typing import Any

from ..plugin_utils._remote import ProbeAction


class ActionModule(ProbeAction):
    def luggage(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        # Only a dest is probed, so only a dest needs the credentials here.
        return super().luggage(task_vars) if self._task.args.get("role") == "dest" else {}

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return {**self.call_module(args, task_vars), "received": time.time()}
