# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import time
from typing import Any

from ..plugin_utils._remote import KazooAction

_FRESH_SECONDS = 2


class ActionModule(KazooAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        ahead = args.pop("ahead", None)
        if args.get("step") == "clear" and ahead and _stands(ahead, args.get("batch", ())):
            result = {"changed": False, "clearance": ahead["clearance"], "lines": ahead["lines"]}
        else:
            result = self.call_module(args, task_vars)
        if result.get("ahead"):
            result["ahead"]["received"] = time.monotonic()
        if lines := result.get("lines"):
            self.say(f"[{self.host(task_vars)}] " + "\n".join(lines))
        return result


def _stands(ahead: dict[str, Any], batch: list[str]) -> bool:
    return set(ahead["clearance"]["hosts"]) == set(batch) and time.monotonic() - ahead["received"] < _FRESH_SECONDS
