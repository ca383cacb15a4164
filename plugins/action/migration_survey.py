# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any

from ..module_utils._model.errors import MigrationError
from ..module_utils._model.request import CHANGING_TAGS
from ..module_utils._model.survey import checks, findings, goals, summary
from ..module_utils._model.survey.hosts import Choices
from ..module_utils._model.survey.overview import overview
from ..module_utils._model.survey.plan import plan, questions
from ..module_utils._model.survey.situation import Situation, unasked
from ..plugin_utils import _reports
from ..plugin_utils._remote import KazooAction


class ActionModule(KazooAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        goal = args.get("goal", "status")
        try:
            choices = Choices.of({**args.get("choices", {}), "uses_tls": self.access(task_vars).uses_tls})
            hosts = _reports.hosts(args["dests"], args["brokers"], choices, task_vars)
            if asked := questions(hosts, goal):
                answer = self.call_module({"questions": asked}, task_vars)
                if "cluster" not in answer:
                    return answer
            situation = Situation(hosts, answer["cluster"] if asked else unasked(hosts))
            return self._conclude(situation, goal, args, set(task_vars["ansible_run_tags"]))
        except (MigrationError, OSError) as error:
            return self.refuse(f"Cannot go on with {goal}.", [str(error)])

    def _conclude(self, situation: Situation, goal: str, args: dict[str, Any], tags: set[str]) -> dict[str, Any]:
        headline, refusals = findings.headline(goal), checks.refusals(situation, goal)
        if args.get("show") and not self._task.check_mode and (tag := goals.last_of(tags)):
            headline, refusals = goals.HEADLINES[tag], goals.shortfalls(situation, tag, args.get("left", ()))
        status = {**overview(situation, is_verified="verify" in tags and not refusals), "time": time.time()}
        if args.get("show") or refusals:
            if tags & set(CHANGING_TAGS) and not refusals and (settings := summary.settings_to_keep(situation)):
                self.say("\n".join([*settings, ""]))
            self.say("\n".join(summary.status(status)))
            if path := args.get("status_file"):
                _publish(Path(path).expanduser(), status)
        if refusals:
            return self.refuse(headline, findings.lines(refusals))
        if args.get("show") and args.get("fail_if_unhealthy") and not status["healthy"]:
            blocking = (finding for finding in checks.findings(situation) if finding.blocks)
            return self.refuse("The migration is not healthy.", findings.lines(blocking))
        return {"changed": False, "status": status, **plan(situation, goal)}


def _publish(path: Path, status: dict[str, Any]) -> None:
    """In one step, as a monitor may be reading it."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(json.dumps(status, indent=2) + "\n")
    partial.replace(path)
