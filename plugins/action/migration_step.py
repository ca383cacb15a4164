# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

from ..module_utils._core.errors import refuse_for
from ..module_utils._run.run import Result, Run
from ..plugin_utils import _variables
from ..plugin_utils._action import StepAction

# Imported once, before Ansible forks for each task.
STEPS = {
    path.parent.name[1:]: importlib.import_module(f"..module_utils.{path.parent.name}.steps", __package__)
    for path in (Path(__file__).parents[1] / "module_utils").glob("*/steps.py")
}


class ActionModule(StepAction):
    def step(self, run: Run, task_vars: dict[str, Any]) -> Result | None:
        extra = self._task.get_variable_manager().extra_vars
        refuse_for(_variables.name_problems(task_vars, extra), "Nothing was changed.")
        arguments = dict(self._task.args)
        feature, name = arguments.pop("call").split(".")
        result: Result | None = getattr(STEPS[feature], name)(run, **arguments)
        return result
