#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zxid_check
short_description: Check that every dest has caught up with the source on Kafka's subtree
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Fails unless each dest is an observer that lags by under a second, and its copy of the subtree has the
    source's data, ACLs and stats. Equal zxids alone do not show that.
  - Both may be written to meanwhile.
  - It runs on any one host that reaches all their client ports, and only reads.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.both_ensembles
  - kafka_ops.zk_migration._options.kazoo
  - kafka_ops.zk_migration._options.run_id
  - kafka_ops.zk_migration._options.resume
options:
  mark:
    description: A zxid of the source, which every one of O(logged) must have reached.
    type: str
  logged:
    description: For each dest, the C(last_zxid) that M(kafka_ops.zk_migration.zk_txnlog_tail) read after O(mark) was.
    type: dict
  dest_ids:
    description: If given, a session that any other server opened may hold no ephemeral znode in the subtree.
    type: list
    elements: int
"""

EXAMPLES = r"""
- name: Compare the observers' copies with the source
  kafka_ops.zk_migration.zxid_check:
    source: ["zk-old-1:2181"]
    dests: ["zk-new-1:2181", "zk-new-2:2181", "zk-new-3:2181"]
    chroot: /kafka
  run_once: true
"""

RETURN = r"""
znodes:
  description: How many znodes were compared on each dest.
  returned: success
  type: int
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import BOTH_ENSEMBLES, KAZOO, RESUME, RUN_ID, run_module
from ..module_utils._model.endpoints import parse_all
from ..module_utils._model.subtree import Subtree
from ..module_utils._ops import gate

ARGUMENT_SPEC: dict[str, Any] = {
    **KAZOO,
    **RUN_ID,
    **RESUME,
    **BOTH_ENSEMBLES,
    "mark": {"type": "str"},
    "logged": {"type": "dict"},
    "dest_ids": {"type": "list", "elements": "int"},
}


def check(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    if params["mark"]:
        gate.check_logs(params["logged"], params["mark"])
    source, dests = parse_all(params["source"]), parse_all(params["dests"])
    subtree = Subtree.of_kafka(params["chroot"])
    znodes = gate.check_copies(source, dests, subtree, params["dest_ids"], params["resume"]).znodes
    return {
        "znodes": znodes,
        "summary": f"{znodes} znodes on each of {len(dests)} dests equal the source's.",
    }


def main() -> None:
    run_module(check, ARGUMENT_SPEC, required_together=[("mark", "logged")])


if __name__ == "__main__":
    main()
