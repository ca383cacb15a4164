#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zk_cutover
short_description: Arm a dest's guard for the cutover, watch it, or settle what it left open
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - The guards run the window among themselves, and outlive Ansible. Run each step on all dests together.
  - docs/cutover.md describes the protocol. The checks that come before it are the C(cutover) role's.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.access
  - kafka_ops.zk_migration._options.run_id
  - kafka_ops.zk_migration._options.resume
options:
  step:
    description:
      - V(arm) copies the data and starts the guard. V(watch) waits until it has done what it can.
      - V(freeze), V(decide), V(carry_out) and V(confirm), in this order, settle an attempt that is still open.
        Each does nothing where it is not needed.
    type: str
    choices: [arm, watch, freeze, decide, carry_out, confirm]
    required: true
  install:
    description: The options with which M(kafka_ops.zk_migration.zk_observer_config) finds the server.
    type: dict
    required: true
  order:
    description: For V(arm), the C(order) from M(kafka_ops.zk_migration.migration_survey).
    type: dict
  key:
    description: For V(arm), a secret made for this attempt, the same on every dest.
    type: str
  guard_zip:
    description: Set by the action plugin. The guard's program.
    type: str
  forks:
    description: For V(arm), how many dests Ansible works on at once.
    type: int
    default: 5
  reports:
    description: Every dest's result of the step before.
    type: list
    elements: dict
    default: []
  round:
    description: For V(decide), the RV(round) that V(freeze) returned on this host.
    type: int
"""

EXAMPLES = r"""
- name: Wait for the guards
  kafka_ops.zk_migration.zk_cutover:
    step: watch
    install: {state_dir: /var/lib/zk_migration}
  register: watched
"""

RETURN = r"""
standing:
  description: Where this host stands in its newest attempt.
  returned: on a host that has a journal
  type: dict
open:
  description: Whether this host has yet to finish that attempt.
  returned: on a host that has a journal
  type: bool
outcome:
  description: V(promoted), V(undone), or none while this host does not know.
  returned: on a host that has a journal
  type: str
round:
  description: The round in which this call froze the host, if it did.
  returned: for V(freeze)
  type: int
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import ACCESS, RESUME, RUN_ID, run_module
from ..module_utils._guard.attempt import Attempt
from ..module_utils._host import run_lock
from ..module_utils._host.dest import Dest
from ..module_utils._host.install import ZOOKEEPER, Install
from ..module_utils._host.journal import Journal
from ..module_utils._ops import cutover, settle

ARGUMENT_SPEC: dict[str, Any] = {
    **ACCESS,
    **RUN_ID,
    **RESUME,
    "step": {
        "type": "str",
        "choices": ["arm", "watch", "freeze", "decide", "carry_out", "confirm"],
        "required": True,
    },
    "install": {"type": "dict", "required": True},
    "order": {"type": "dict"},
    "key": {"type": "str", "no_log": True},
    "guard_zip": {"type": "str", "no_log": True},
    "forks": {"type": "int", "default": 5},
    "reports": {"type": "list", "elements": "dict", "default": []},
    "round": {"type": "int"},
}


def take_step(module: AnsibleModule) -> dict[str, Any]:
    params, step = module.params, module.params["step"]
    if step != "arm" and not Journal(params["install"]["state_dir"], ZOOKEEPER.role).events():
        return {}
    dest = Dest(Install.discover(ZOOKEEPER, params["install"]))
    reports = [report["standing"] for report in params["reports"] if "standing" in report]
    result: dict[str, Any] = {}
    with run_lock.alone():
        if step == "watch":
            cutover.watch(dest)
        elif module.check_mode:
            result["changed"] = step == "arm" or not Attempt(dest).facts()["finished"]
        elif step == "arm":
            cutover.arm(dest, params["order"], params["key"], params["guard_zip"], params["install"], params["forks"])
            result["changed"] = True
        elif step == "freeze":
            round_ = settle.freeze(dest, reports)
            result = {"changed": round_ is not None, "round": round_}
        elif step == "decide":
            result["changed"] = settle.decide(dest, reports, params["round"])
        else:
            result["changed"] = settle.carry_out(dest, reports) if step == "carry_out" else settle.confirm(dest)
        facts = Attempt(dest).facts()
    return {
        **result,
        "standing": {**facts, "order": None},
        "open": not facts["finished"],
        "outcome": facts["outcome"],
    }


def main() -> None:
    run_module(take_step, ARGUMENT_SPEC, required_if=[("step", "arm", ("order", "key", "guard_zip"))])


if __name__ == "__main__":
    main()
