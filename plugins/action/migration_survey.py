# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

import json
from typing import Any, Mapping, Sequence

from ..module_utils._model.errors import MigrationError
from ..module_utils._model.request import CHANGING_TAGS
from ..module_utils._model.survey import checks, findings, summary
from ..module_utils._model.survey.hosts import Choices, Hosts
from ..module_utils._model.survey.plan import plan, questions
from ..module_utils._model.survey.situation import Situation, unasked
from ..plugin_utils._remote import RemoteAction, kazoo_zip


class ActionModule(RemoteAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        goal, hosts = args.get("goal", "status"), _hosts(args, task_vars["hostvars"])
        if asked := questions(hosts, goal):
            answer = self.call_module({"questions": asked, "kazoo_zip": kazoo_zip()}, task_vars)
            if "cluster" not in answer:
                return answer
        situation = Situation(hosts, answer["cluster"] if asked else unasked(hosts))
        try:
            refusals = checks.refusals(situation, goal)
        except MigrationError as error:
            return self.refuse(f"Cannot go on with {goal}.", [str(error)])
        if args.get("show") or refusals:
            self._show(situation, set(task_vars["ansible_run_tags"]), is_refused=bool(refusals))
        if refusals:
            return self.refuse(findings.headline(goal), findings.lines(refusals))
        return {"changed": False, **plan(situation, goal)}

    def _show(self, situation: Situation, tags: set[str], *, is_refused: bool) -> None:
        if tags & set(CHANGING_TAGS) and not is_refused and (settings := summary.settings_to_keep(situation)):
            self.say("\n".join([*settings, ""]))
        self.say("\n".join(summary.status(situation, is_verified="verify" in tags and not is_refused)))


def _hosts(args: Mapping[str, Any], hostvars: Mapping[str, Any]) -> Hosts:
    variables = {name: hostvars[name] for name in (*args["dests"], *args["brokers"])}
    # Plain data: Ansible's own containers template each item on the way out.
    reports = {name: json.loads(json.dumps(each.get("_zk_migration_host", {}))) for name, each in variables.items()}
    ports = {name: each.get("_zk_migration_ports", {}) for name, each in variables.items()}

    def read(role: str, names: Sequence[str]) -> dict[str, Any]:
        return {name: reports[name][role] for name in names if role in reports[name]}

    def unread(role: str, names: Sequence[str]) -> dict[str, str]:
        return {name: _problem(reports[name], role) for name in names if role not in reports[name]}

    return Hosts(
        dests=read("dest", args["dests"]),
        brokers=read("broker", args["brokers"]),
        unread_dests=unread("dest", args["dests"]),
        unread_brokers=unread("broker", args["brokers"]),
        choices=Choices.of(args.get("choices") or {}),
        closed_ports={name: result["msg"] for name, result in ports.items() if result.get("failed")},
    )


def _problem(report: Mapping[str, Any], role: str) -> str:
    return str(report.get("problems", {}).get(role) or report.get("msg") or "It was not surveyed.")
