#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: kafka_roll_monitor
short_description: Plan a rolling restart of Kafka, and say when each batch may go
version_added: 0.1.0
description:
  - Reads a Kafka cluster's state from ZooKeeper, with no JMX and no JVM. Run all steps of a roll on one host
    that reaches ZooKeeper. The partition map stays there.
  - M(kafka_ops.zk_migration.kafka_rolling_restart) does the brokers' part, and the playbook
    C(kafka_ops.zk_migration.rolling_restart) puts the two together.
author:
  - kafka_ops.zk_migration contributors
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.state_dir
  - kafka_ops.zk_migration._options.run_id
  - kafka_ops.zk_migration._options.kazoo
  - kafka_ops.zk_migration._options.resume
options:
  step:
    description: What to do. In check mode, those after V(plan) do nothing.
    type: str
    required: true
    choices:
      plan: Read the whole cluster, and return the batches or fail with every reason against a roll.
      clear: Wait until every partition can spare O(batch).
      back: Wait until its brokers are registered and in all their ISRs, and then for O(soak).
  request:
    description: For V(plan), what M(kafka_ops.zk_migration.kafka_roll_request) returned.
    type: dict
  zookeeper:
    description: For V(plan), the cluster's connect string, with its chroot.
    type: str
  plan_id:
    description: For the later steps, the RV(plan_id) of the plan.
    type: float
  batch:
    description: For the later steps, one of the plan's RV(batches).
    type: list
    elements: str
  starts:
    description:
      - For V(back), each host's last result of V(start) or V(watch).
      - If one of them has its old config back, or stopped uncleanly,
        the step fails once the batch is in its ISRs.
    type: dict
    default: {}
  look_ahead:
    description: For V(back), also try to clear the next batch, and return that as RV(ahead).
    type: bool
    default: false
  ahead:
    description: For V(clear), the RV(ahead) of the batch before. If under 2 s old, it stands in for a new check.
    type: dict
  soak:
    description: Seconds to wait after each batch but the last.
    type: int
    default: 0
  stop_timeout:
    description: Seconds to wait for a shutdown.
    type: int
    default: 1800
  start_timeout:
    description: Seconds to wait for a running broker to register.
    type: int
    default: 1800
  stall_timeout:
    description: Seconds to wait for partitions while none of them recovers.
    type: int
    default: 1800
"""

EXAMPLES = r"""
- name: Plan the roll
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: plan
    request: "{{ asked.request }}"
    zookeeper: zk1:2181,zk2:2181,zk3:2181/kafka
  register: plan

- name: Wait until the first batch can be spared
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: clear
    plan_id: "{{ plan.plan_id }}"
    batch: "{{ plan.batches[0] }}"
  register: cleared
"""

RETURN = r"""
plan_id:
  description: Names the plan in the later steps. A newer plan on the same host ends this one.
  returned: for O(step=plan)
  type: float
batches:
  description: The hosts that restart together, in order.
  returned: for O(step=plan)
  type: list
  elements: list
  sample: [[broker4], [broker2, broker5], [broker3, broker6], [broker1]]
clearance:
  description: What M(kafka_ops.zk_migration.kafka_rolling_restart) needs in order to stop these brokers.
  returned: for O(step=clear)
  type: dict
outcome:
  description:
    - V(done) when the next batch may follow, and V(over) when there is none or a stop was asked for.
    - V(stopping) when one more of the hosts that are still stopping may start, or a while has passed. Have them
      V(start), with RV(departures), and call this step again.
    - V(late) when the hosts in RV(late) are slow to register. Have them V(watch), and call this step again.
  returned: for O(step=back)
  type: str
departures:
  description: Those of the clearance that are still to come.
  returned: when RV(outcome=stopping)
  type: dict
ahead:
  description: What V(clear) would return for the next batch, or nothing if that must wait.
  returned: when RV(outcome=done)
  type: dict
left:
  description: The hosts that a limit or the stop file has left for a later run.
  returned: when RV(outcome=over)
  type: list
  elements: str
late:
  description: The hosts that are not registered yet.
  returned: when RV(outcome=late)
  type: list
  elements: str
lines:
  description: The plan or the progress, as printed for the operator.
  returned: when there is something to say
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import KAZOO, RESUME, RUN_ID, STATE_DIR, run_module
from ..module_utils._ops.roll_planning import plan_roll
from ..module_utils._ops.roll_store import Store
from ..module_utils._ops.roll_waits import Batch, Limits

ARGUMENT_SPEC: dict[str, Any] = {
    **STATE_DIR,
    **RUN_ID,
    **KAZOO,
    **RESUME,
    "step": {"type": "str", "required": True, "choices": ["plan", "clear", "back"]},
    "request": {"type": "dict"},
    "zookeeper": {"type": "str"},
    "plan_id": {"type": "float"},
    "batch": {"type": "list", "elements": "str"},
    "starts": {"type": "dict", "default": {}},
    "look_ahead": {"type": "bool", "default": False},
    "ahead": {"type": "dict"},
    "soak": {"type": "int", "default": 0},
    "stop_timeout": {"type": "int", "default": 1800},
    "start_timeout": {"type": "int", "default": 1800},
    "stall_timeout": {"type": "int", "default": 1800},
}
REQUIRED = [
    ("step", "plan", ["request", "zookeeper"]),
    *(("step", step, ["plan_id", "batch"]) for step in ("clear", "back")),
]


def take_step(module: AnsibleModule) -> dict[str, Any]:
    options = module.params
    store = Store(options["state_dir"])
    if options["step"] == "plan":
        return plan_roll(options["request"], options["zookeeper"], store, check_mode=module.check_mode)
    if module.check_mode:
        return {}
    limits = Limits(*(options[name] for name in ("stop_timeout", "start_timeout", "stall_timeout", "soak")))
    batch = Batch(store, options["plan_id"], options["batch"], limits, options["resume"])
    if options["step"] == "clear":
        return batch.run(batch.clear)
    if stopping := [host for host, start in options["starts"].items() if start["is_stopping"]]:
        return batch.run(lambda: batch.gone(stopping))
    setbacks = {host: start["setback"] for host, start in options["starts"].items() if start["setback"]}
    return batch.run(lambda: batch.back(setbacks, look_ahead=options["look_ahead"]))


def main() -> None:
    run_module(take_step, ARGUMENT_SPEC, required_if=REQUIRED)


if __name__ == "__main__":
    main()
