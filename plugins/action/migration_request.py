# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..module_utils._model import request
from ..plugin_utils import _run_id
from ..plugin_utils._remote import RemoteAction, kazoo_package

_ROLES = Path(__file__).parents[2] / "roles"


class ActionModule(RemoteAction):
    _requires_connection = False

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        kazoo_package()
        names = request.Groups(args["dest_group"], args["broker_group"], args["source_group"])
        tags, in_play = set(task_vars["ansible_run_tags"]), set(task_vars["ansible_play_hosts_all"])
        hosts = [host for group in (names.dest, names.broker) for host in task_vars["groups"].get(group, ())]
        used = {name for host in hosts for name in task_vars["hostvars"][host]}
        problems = [
            *request.tag_problems(tags, task_vars["ansible_skip_tags"]),
            *request.host_problems(names, task_vars["groups"], in_play),
            *request.variable_problems(used, self._known_variables(), self._task.get_variable_manager().extra_vars),
        ]
        if problems:
            return self.refuse("Nothing was changed.", problems)
        is_changing = tags & set(request.CHANGING_TAGS) and not self._task.check_mode
        return {"changed": False, "id": _run_id.of_this_run(tags) if is_changing else ""}

    def _known_variables(self) -> set[str]:
        specs = (self._loader.load_from_file(str(path)) for path in _ROLES.glob("*/meta/argument_specs.yml"))
        entry_points = (entry for spec in specs for entry in spec["argument_specs"].values())
        return {name for entry in entry_points for name in entry.get("options", ())}
