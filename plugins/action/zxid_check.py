# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from typing import Any

from ..module_utils._core.endpoints import parse_all
from ..module_utils._core.zxid import from_hex
from ..module_utils._observer import copies
from ..module_utils._run.run import Result, Run
from ..module_utils._zookeeper.ensemble import Ensembles
from ..modules.zxid_check import DOCUMENTATION
from ..plugin_utils._action import StepAction


class ActionModule(StepAction):
    def step(self, run: Run, task_vars: dict[str, Any]) -> Result:
        options = self.options(DOCUMENTATION, required_together=[("mark", "logged")])
        if options["mark"]:
            logged = {name: from_hex(zxid) for name, zxid in options["logged"].items()}
            copies.check_logs(logged, from_hex(options["mark"]))
        source, dests = parse_all(options["source"]), parse_all(options["dests"])
        ensembles = Ensembles(source, dests, options["dest_ids"] or [], options["chroot"].rstrip("/"))
        return {"znodes": copies.compare_copies(run, ensembles, with_owners=options["dest_ids"] is not None)}
