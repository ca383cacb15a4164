# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..module_utils._core.errors import MigrationError
from ..module_utils._roll import steps
from ..module_utils._run.run import Result, Run
from ..module_utils._run.settings import Settings
from ..modules.kafka_rolling_restart import DOCUMENTATION
from ..plugin_utils._action import StepAction


class ActionModule(StepAction):
    def step(self, run: Run, task_vars: dict[str, Any]) -> Result:
        options = self.options(DOCUMENTATION)
        is_restart, revert = options.pop("step") == "restart", options.pop("revert")
        if is_restart and len(run.play_hosts) > 1 and not self._task.run_once:
            raise MigrationError("This play would restart several brokers at once. Give it serial: 1.")
        # Each other option stands for the playbook's variable of the same name.
        values = {**run.settings.with_secrets(), "roll_edit_tasks": None, "roll_revert": revert}
        for name in options.keys() & self._task.args.keys():
            [variable] = {name, f"broker_{name}", f"roll_{name}"} & values.keys()
            values[variable] = options[name]
        with TemporaryDirectory() as notes:
            groups = {run.settings.broker_group: [run.host]}
            run = replace(run, settings=Settings(values), notes=Path(notes), groups=groups)
            steps.inspect(run)
            if isinstance(broker := run.own(steps.REPORTS), str):
                raise MigrationError(broker)
            return {"broker": vars(broker), "changed": is_restart and steps.restart_alone(run)}
