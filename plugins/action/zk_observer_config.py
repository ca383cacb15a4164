# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..module_utils._dest.remote import RemoteDest
from ..module_utils._dest.zoo_cfg import Joined, Observing
from ..module_utils._host.layouts import Overrides
from ..module_utils._observer import join, leave
from ..module_utils._observer.steps import make_observer
from ..module_utils._run.run import Result, Run
from ..modules.zk_observer_config import DOCUMENTATION
from ..plugin_utils._action import StepAction

_NEEDED = [("state", "observer", ("server", "source_servers")), ("state", "participant", ("dest_servers",))]


class ActionModule(StepAction):
    def step(self, run: Run, task_vars: dict[str, Any]) -> Result:
        options = self.options(DOCUMENTATION, required_if=_NEEDED)
        dest = RemoteDest(run, Overrides(*(options[name] for name in Overrides._fields)))
        how = {"start": options["start"], "timeout": options["timeout"], "check_mode": run.check_mode}
        if options["state"] == "original":
            return dest.call(leave.restore, **how)
        if options["state"] == "participant":
            return dest.call(leave.make_participant, options["dest_servers"], **how)
        observing = Observing(
            server=options["server"],
            source_servers=options["source_servers"],
            source_groups={key: str(value) for key, value in options["source_groups"].items()},
            source_version=options["source_version"],
            session_timeout_ms=options["session_timeout_ms"],
        )
        joined = Joined(observing=observing, topology=None)
        result = make_observer(dest, joined, options["timeout"], start=options["start"], afresh=options["afresh"])
        if options["time_restart"] and options["start"] and not run.check_mode:
            result["restart_seconds"] = dest.call(join.time_restart, options["timeout"])
        return {**result, "changed": result["changed"] or options["time_restart"]}
