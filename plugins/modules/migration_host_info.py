#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_host_info
short_description: Report what a dest, a broker or a source host can tell of itself
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Finds the server's config, service and state, and reads the host's journal.
  - A dest notes, beside its journal, which clients its transaction logs show writing. Nothing else is changed.
  - A host that cannot be surveyed reports why and does not fail, so that a run can list all findings at once.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.access
  - kafka_ops.zk_migration._options.run_id
options:
  role:
    description: What to survey. On a V(source) host, only the running server's config and flags are read.
    type: str
    choices: [dest, broker, source]
    required: true
  install:
    description:
      - The options with which M(kafka_ops.zk_migration.zk_observer_config) or
        M(kafka_ops.zk_migration.kafka_rolling_restart) finds the server. A dest also takes C(address).
    type: dict
    default: {}
  names:
    description: Names that may be a dest's address, the likeliest first.
    type: list
    elements: str
    default: []
  reach:
    description: Ports to try from this host, as M(kafka_ops.zk_migration.port_check) takes them.
    type: list
    elements: dict
    default: []
  connections_to:
    description: On a broker, list Kafka's own connections to these ports.
    type: list
    elements: int
    default: []
  fitness:
    description: On a dest, also look at its heap, disk, firewall and security settings.
    type: bool
    default: false
  history:
    description: Return RV(history).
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
    role: broker
"""

RETURN = r"""
facts:
  description: What M(kafka_ops.zk_migration.migration_survey) needs to know of this host.
  returned: unless there is a RV(problem)
  type: dict
problem:
  description: Why it could not be surveyed.
  returned: if so
  type: str
link:
  description: A dest's client port, as an item of O(reach).
  returned: with the RV(facts) of a dest
  type: dict
closed_ports:
  description: Which of O(reach) it cannot reach, or null.
  returned: success
  type: str
history:
  description: What its journal tells of the changes here and of each cutover, with no secrets.
  returned: with the RV(facts) of a dest or a broker
  type: dict
received:
  description: When the controller got this report, in seconds since 1970.
  returned: success
  type: float
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import ACCESS, RUN_ID, run_module
from ..module_utils._host import network, run_lock
from ..module_utils._ops import host_survey

ARGUMENT_SPEC: dict[str, Any] = {
    **ACCESS,
    **RUN_ID,
    "role": {"type": "str", "choices": ["dest", "broker", "source"], "required": True},
    "install": {"type": "dict", "default": {}},
    "names": {"type": "list", "elements": "str", "default": []},
    "reach": {"type": "list", "elements": "dict", "default": []},
    "connections_to": {"type": "list", "elements": "int", "default": []},
    "fitness": {"type": "bool", "default": False},
    "history": {"type": "bool", "default": False},
    "release": {"type": "bool", "default": False},
}


def survey(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    if params["release"] and params["run_id"]:
        run_lock.release(params["run_id"])
    extras = host_survey.Extras(params["fitness"], params["history"], params["connections_to"], module.check_mode)
    report = host_survey.survey(params["role"], params["names"], params["install"], extras)
    return {**report, "closed_ports": network.closed_ports(params["reach"])}


def main() -> None:
    run_module(survey, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
