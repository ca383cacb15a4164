#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_host_info
short_description: Report what a dest or a broker can tell of itself
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Finds the server's config, service and state, and reads the host's journal.
  - A host that cannot be surveyed reports why and does not fail, so that a run can list all findings at once.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.run_id
options:
  names:
    description: The host's name in the inventory, then any other name that may be its address.
    type: list
    elements: str
    required: true
  dest:
    description:
      - Survey ZooKeeper. Takes C(address), and the options with which
        M(kafka_ops.zk_migration.zk_observer_config) finds it.
    type: dict
  broker:
    description: Survey Kafka. Takes the options with which M(kafka_ops.zk_migration.kafka_rolling_restart) finds it.
    type: dict
  writers:
    description: On a dest, search the retained logs for clients that write to Kafka's subtree through the source.
    type: bool
    default: false
  release:
    description: Let go of the lock that O(run_id) holds.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Survey a broker
  kafka_ops.zk_migration.migration_host_info:
    names: ["{{ inventory_hostname }}"]
    broker: {state_dir: /var/lib/zk_migration}
"""

RETURN = r"""
name:
  description: The first of O(names).
  returned: success
  type: str
dest:
  description: ZooKeeper's facts, for M(kafka_ops.zk_migration.migration_survey).
  returned: if asked for and found
  type: dict
broker:
  description: Kafka's facts, likewise.
  returned: if asked for and found
  type: dict
problems:
  description: For C(dest) or C(broker), why it could not be surveyed.
  returned: success
  type: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import RUN_ID, run_module
from ..module_utils._host import run_lock
from ..module_utils._ops import host_survey

ARGUMENT_SPEC: dict[str, Any] = {
    **RUN_ID,
    "names": {"type": "list", "elements": "str", "required": True},
    "dest": {"type": "dict"},
    "broker": {"type": "dict"},
    "writers": {"type": "bool", "default": False},
    "release": {"type": "bool", "default": False},
}


def survey(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    if params["release"] and params["run_id"]:
        run_lock.release(params["run_id"])
    return host_survey.survey(params["names"], params["dest"], params["broker"], with_writers=params["writers"])


def main() -> None:
    run_module(survey, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
