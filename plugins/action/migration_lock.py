# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..plugin_utils import _run_id
from ..plugin_utils._remote import RemoteAction


class ActionModule(RemoteAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        result = self.call_module(args, task_vars)
        if holder := result.get("holder"):
            return self.call_module({**args, "dead_run": holder if _run_id.has_died_here(holder) else ""}, task_vars)
        return result
