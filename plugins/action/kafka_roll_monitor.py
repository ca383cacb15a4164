# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..plugin_utils._remote import RemoteAction, kazoo_zip


class ActionModule(RemoteAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        args["setbacks"] = {host: text for host, text in args.get("setbacks", {}).items() if text}
        result = self.call_module({**args, "kazoo_zip": kazoo_zip()}, task_vars)
        result.pop("invocation", None)
        if lines := result.get("lines"):
            self.say(f"[{self._task.delegate_to or task_vars['inventory_hostname']}] " + "\n".join(lines))
        return result
