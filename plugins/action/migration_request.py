# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterator

from ansible.module_utils.common import validation

from ..module_utils._model import request
from ..plugin_utils import _bundles, _run_id
from ..plugin_utils._remote import RemoteAction

_ROLES = Path(__file__).parents[2] / "roles"
# Jinja's filters would turn a misspelt value of these types into false or 0.
_CHECKED_TYPES = {"bool": (validation.check_type_bool, "true or false"), "int": (validation.check_type_int, "a number")}


class ActionModule(RemoteAction):
    _requires_connection = False

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        _bundles.check_kazoo()
        names = request.Groups(args["dest_group"], args["broker_group"], args["source_group"])
        tags, in_play = set(task_vars["ansible_run_tags"]), set(task_vars["ansible_play_hosts_all"])
        hosts = [host for group in (names.dest, names.broker) for host in task_vars["groups"].get(group, ())]
        variables, known = [task_vars["hostvars"][host] for host in hosts], self._known_variables()
        used = {name for of_host in variables for name in of_host}
        problems = [
            *request.tag_problems(tags, task_vars["ansible_skip_tags"]),
            *request.host_problems(names, task_vars["groups"], in_play),
            *request.variable_problems(used, known, self._task.get_variable_manager().extra_vars),
            *sorted({problem for of_host in variables for problem in _value_problems(of_host, known)}),
        ]
        if problems:
            return self.refuse("Nothing was changed.", problems)
        self.access(task_vars["hostvars"][hosts[0]])
        is_changing = tags & set(request.CHANGING_TAGS) and not self._task.check_mode
        return {"changed": False, "id": _run_id.of_this_run(tags) if is_changing else ""}

    def _known_variables(self) -> dict[str, Any]:
        specs = (self._loader.load_from_file(str(path)) for path in _ROLES.glob("*/meta/argument_specs.yml"))
        entry_points = (entry for spec in specs for entry in spec["argument_specs"].values())
        return {name: option for entry in entry_points for name, option in entry.get("options", {}).items()}


def _value_problems(variables: Any, known: dict[str, Any]) -> Iterator[str]:
    for name in known.keys() & set(variables):
        if known[name]["type"] in _CHECKED_TYPES:
            check, wanted = _CHECKED_TYPES[known[name]["type"]]
            try:
                check(variables[name])
            except TypeError:
                yield f"{name} is {str(variables[name])!r}. Make it {wanted}."
