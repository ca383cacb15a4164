# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..module_utils._host import run_lock
from ..plugin_utils import _renewals, _run_id
from ..plugin_utils._remote import RemoteAction


class ActionModule(RemoteAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        result = self.call_module(args, task_vars)
        if holder := result.get("holder"):
            result = self.call_module({**args, "dead_run": holder if _run_id.has_died_here(holder) else ""}, task_vars)
        if args["run"] and not result.get("failed"):
            _renewals.keep_up(args["run"], lambda: self._low_level_execute_command(run_lock.renewal(args["run"])))
        return result
