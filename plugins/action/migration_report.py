# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any

from ..plugin_utils import _report_page, _reports
from ..plugin_utils._remote import RemoteAction

ARGUMENT_SPEC: dict[str, Any] = {
    "dests": {"type": "list", "elements": "str", "required": True},
    "brokers": {"type": "list", "elements": "str", "required": True},
    "status": {"type": "dict", "required": True},
    "proof": {"type": "dict", "default": {}},
    "path": {"type": "path", "required": True},
}
_FORMAT = 1


class ActionModule(RemoteAction):
    _requires_connection = False

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        options = _reports.plain(self.validate_argument_spec(ARGUMENT_SPEC)[1])
        proof = options["proof"]
        report = {
            "format": _FORMAT,
            "time": time.time(),
            "status": options["status"],
            "proof": {"holds": "summary" in proof, "text": proof.get("summary") or proof.get("msg")},
            **{
                f"{role}s": {name: each.get("history") for name, each in _reports.of(role, names, task_vars).items()}
                for role, names in (("dest", options["dests"]), ("broker", options["brokers"]))
            },
        }
        page, stem = _report_page.render(report), Path(options["path"]).absolute()
        try:
            Path(f"{stem}.json").write_text(json.dumps(report, indent=2) + "\n")
            Path(f"{stem}.html").write_text(page, "utf-8")
        except OSError as error:
            return self.refuse("The report cannot be written.", [f"{error}. Correct zk_migration_report_path."])
        self.say(f"The report is in {stem}.html, and as data in {stem}.json.")
        return {"changed": False, "report": report, "html": page}
