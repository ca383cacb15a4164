#!/usr/bin/env python3
"""Prints the migration's job templates, surveys and workflow. Pipe it into `awx import`."""

from __future__ import annotations

import argparse
import json
from typing import Any, Dict

Asset = Dict[str, Any]

# No question has a default, as an answer beats the inventory's variable.
QUESTIONS = {
    "excused_brokers": ("text", "Brokers that may be dead, by name and id, with commas between them"),
    "excused_topics": ("text", "Topics that may be unavailable, with commas between them"),
    "agents_acknowledged": ("multiplechoice", "Go on although an agent such as Puppet is active?"),
    "roll_max_parallel": ("integer", "The most brokers to restart together"),
    "roll_max_brokers": ("integer", "The most brokers to restart in this run"),
    "roll_soak": ("integer", "Seconds to wait after each batch of brokers"),
    "stopped_writers": ("text", "Sessions that wrote through the source, and whose clients have been dealt with"),
    "source_is_lost": ("multiplechoice", "Go on without a source that will never return?"),
    "accept_late_writes": ("multiplechoice", "Pass although writes reached the source after the cut?"),
    "cleanup_paths": ("text", "The only znodes to drop, with commas between them"),
    "fail_if_unhealthy": ("multiplechoice", "Fail if anything stands in the way of a later step?"),
}
_CHECKS = ["excused_brokers", "agents_acknowledged"]
_ROLL = [*_CHECKS, "excused_topics", "roll_max_parallel", "roll_soak"]
_PROOF = ["excused_brokers", "accept_late_writes", "source_is_lost"]

# By tag: what it does, and what it asks.
TEMPLATES = {
    "status": ("Shows where things stand. Changes nothing.", [*_CHECKS, "fail_if_unhealthy"]),
    "preflight": ("Lists all that stands in the way. Changes nothing.", _CHECKS),
    "phase1": ("Joins the dests to the source as observers, and rehearses the cutover.", _CHECKS),
    "rehearse": ("Rehearses the cutover again, before any broker has moved.", _CHECKS),
    "phase2": ("Restarts the brokers onto the dests.", [*_ROLL, "roll_max_brokers"]),
    "phase3": (
        "Cuts over. It cannot be rolled back.",
        [*_CHECKS, "excused_topics", "stopped_writers", "source_is_lost"],
    ),
    "verify": ("Proves the migration. Changes nothing.", _PROOF),
    "report": ("Puts the report in the job's artifacts. Changes nothing.", _PROOF),
    "rollback": ("Returns to the start, before phase 3.", _ROLL),
    "cleanup": ("Drops other tenants' data from the dest.", [*_PROOF, "cleanup_paths"]),
}
APPROVALS = {
    "phase2": "Restart the brokers onto the new hosts?",
    "phase3": "Cut over? This cannot be rolled back.",
    "cleanup": "Drop the other tenants' data from the new hosts?",
}
STEPS = ["preflight", "phase1", "phase2", "phase3", "verify", "cleanup"]


class Definitions:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._organization = {"type": "organization", "name": options.organization}
        self._inventory = self._key("inventory", options.inventory)
        self._workflow = self._key("workflow_job_template", options.name)

    def assets(self) -> Asset:
        stopped = self._template("stopped", "Fails, so that a workflow that went wrong ends red.", "awx/stopped.yml")
        by_tag = [
            {**self._template(tag, text, "migrate.yml", asked), "job_tags": tag, "ask_job_type_on_launch": True}
            for tag, (text, asked) in TEMPLATES.items()
        ]
        return {"job_templates": [*by_tag, stopped], "workflow_job_templates": [self._workflow_template()]}

    def _template(self, name: str, description: str, playbook: str, asked: list[str] | None = None) -> Asset:
        options, key = self._options, self._template_key(name)
        credential = {
            **self._key("credential", options.credential),
            **({"organization": None} if options.credential_has_no_organization else {}),
            "credential_type": {"type": "credential_type", "name": "Machine", "kind": "ssh"},
        }
        return {
            "natural_key": key,
            "name": key["name"],
            "description": description,
            "project": self._key("project", options.project),
            "inventory": self._inventory,
            "execution_environment": {"type": "execution_environment", "name": options.execution_environment},
            "playbook": playbook,
            "become_enabled": True,
            "forks": 50,
            "survey_enabled": bool(asked),
            "related": {"credentials": [credential], "survey_spec": _survey(asked) if asked else None},
        }

    def _workflow_template(self) -> Asset:
        nodes = []
        for tag, following in zip(STEPS, [*STEPS[1:], None]):
            if tag in APPROVALS:
                approval = {"name": APPROVALS[tag], "description": "", "timeout": 0}
                nodes.append(self._node(f"approve {tag}", None, {"create_approval_template": approval}, success=[tag]))
            onward = [f"approve {following}" if following in APPROVALS else following] if following else []
            nodes.append(self._node(tag, tag, {}, success=onward + ["report"] * (tag == "verify"), failure=["status"]))
        # A failure that has a node to go on to would leave the workflow green.
        nodes += [self._node("status", "status", {}, always=["stopped"]), self._node("stopped", "stopped", {})]
        return {
            "natural_key": self._workflow,
            "name": self._options.name,
            "description": "Moves Kafka to its own ZooKeeper, with an approval before each step that bears a risk.",
            "organization": self._organization,
            "survey_enabled": True,
            "related": {"survey_spec": _survey(_ROLL), "workflow_nodes": [*nodes, self._node("report", "report", {})]},
        }

    def _node(self, identifier: str, template: str | None, related: Asset, **edges: list[str]) -> Asset:
        return {
            "natural_key": self._node_key(identifier),
            "identifier": identifier,
            "workflow_job_template": self._workflow,
            **({"unified_job_template": self._template_key(template)} if template else {}),
            "related": {**related, **{f"{on}_nodes": list(map(self._node_key, to)) for on, to in edges.items()}},
        }

    def _key(self, kind: str, name: str) -> Asset:
        return {"type": kind, "name": name, "organization": self._organization}

    def _template_key(self, name: str) -> Asset:
        return self._key("job_template", f"{self._options.name}: {name}")

    def _node_key(self, identifier: str) -> Asset:
        return {"type": "workflow_job_template_node", "identifier": identifier, "workflow_job_template": self._workflow}


def _survey(names: list[str]) -> Asset:
    limits = {"text": {"min": 0, "max": 4096}, "integer": {"min": 0, "max": 86400}}
    questions = [
        {
            "variable": f"zk_migration_{name}",
            "question_name": QUESTIONS[name][1],
            "type": QUESTIONS[name][0],
            "required": False,
            **limits.get(QUESTIONS[name][0], {"choices": ["false", "true"]}),
        }
        for name in names
    ]
    return {"name": "", "description": "", "spec": questions}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", required=True, help="the project that checks this repository out")
    parser.add_argument("--inventory", required=True, help="the inventory with zk_dest and kafka_brokers")
    parser.add_argument("--credential", required=True, help="a machine credential that can become root")
    parser.add_argument("--execution-environment", required=True, help="built from awx/execution-environment.yml")
    parser.add_argument("--organization", default="Default", help="that of the first three")
    parser.add_argument("--credential-has-no-organization", action="store_true")
    parser.add_argument("--name", default="ZooKeeper migration", help="of the workflow; it begins each template's too")
    print(json.dumps(Definitions(parser.parse_args()).assets(), indent=2))


if __name__ == "__main__":
    main()
