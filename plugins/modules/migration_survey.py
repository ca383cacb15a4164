#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_survey
short_description: Tell where the migration stands, and refuse a step that is not safe
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Puts the hosts' own reports together with what ZooKeeper says, and returns what the roles need to go on.
  - Run it once, on a broker's host, which reaches both ensembles at every stage. It only reads.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.kazoo
options:
  goal:
    description: Fail if any finding stands in the way of this tag.
    type: str
    default: status
  dests:
    description: The dest hosts' names.
    type: list
    elements: str
  brokers:
    description: The broker hosts' names.
    type: list
    elements: str
  choices:
    description: The user's variables that bear on the whole cluster.
    type: dict
  show:
    description: End a run. Print the status, and fail unless the run's tags have done what they ask.
    type: bool
    default: false
  left:
    description: With O(show), the brokers that the user's limit has left for a later run.
    type: list
    elements: str
    default: []
  status_file:
    description: With O(show), or on a refusal, write RV(status) to this file on the controller.
    type: path
  fail_if_unhealthy:
    description: With O(show), fail if any finding stands in the way of a later step.
    type: bool
    default: false
  questions:
    description: Set by the action plugin. What to ask ZooKeeper.
    type: dict
notes:
  - Each host's result of M(kafka_ops.zk_migration.migration_host_info) must be registered as
    C(_zk_migration_dest_report) or C(_zk_migration_broker_report).
"""

EXAMPLES = r"""
- name: Show the status
  kafka_ops.zk_migration.migration_survey:
    dests: "{{ groups.zk_dest }}"
    brokers: "{{ groups.kafka_brokers }}"
    show: true
  run_once: true
  delegate_to: "{{ groups.kafka_brokers | first }}"
"""

RETURN = r"""
next:
  description: The tag to run next; none once the migration is complete.
  returned: success
  type: str
status:
  description: The status screen as data, which docs/monitoring.md describes.
  returned: success
  type: dict
promoted:
  description: Whether the dest has become an ensemble of its own.
  returned: success
  type: bool
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import KAZOO, run_module
from ..module_utils._ops import cluster_survey

ARGUMENT_SPEC: dict[str, Any] = {
    **KAZOO,
    "goal": {"type": "str", "default": "status"},
    "dests": {"type": "list", "elements": "str"},
    "brokers": {"type": "list", "elements": "str"},
    "choices": {"type": "dict"},
    "show": {"type": "bool", "default": False},
    "left": {"type": "list", "elements": "str", "default": []},
    "status_file": {"type": "path"},
    "fail_if_unhealthy": {"type": "bool", "default": False},
    "questions": {"type": "dict"},
}


def ask(module: AnsibleModule) -> dict[str, Any]:
    return {"cluster": cluster_survey.survey(module.params["questions"])}


def main() -> None:
    run_module(ask, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
