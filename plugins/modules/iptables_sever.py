#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: iptables_sever
short_description: Cut or restore this host's ZooKeeper links to another ensemble
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Rejects, with a TCP reset, ZooKeeper's traffic to and from every address of the given hosts, on IPv4 and IPv6.
  - The rules are one chain, C(ZK_MIGRATION_FENCE), put ahead of all other rules of C(INPUT) and C(OUTPUT) in one
    transaction for each IP version. No other rule or port is touched.
  - The rules do not outlast a reboot.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
options:
  state:
    description: Whether the links are cut.
    type: str
    choices: [severed, restored]
    default: severed
  source_hosts:
    description: The other ensemble's servers, by name or address. Needed for V(severed).
    type: list
    elements: str
  source_ports:
    description: Their client, quorum and election ports.
    type: list
    elements: int
    default: [2181, 2888, 3888]
  own_ports:
    description: This host's quorum and election ports.
    type: list
    elements: int
    default: [2888, 3888]
"""

EXAMPLES = r"""
- name: Cut the shared ensemble off
  kafka_ops.zk_migration.iptables_sever:
    source_hosts: [zk-old-1, zk-old-2, zk-old-3]

- name: Take the rules out again
  kafka_ops.zk_migration.iptables_sever:
    state: restored
"""

RETURN = r"""
rules:
  description: The chain's rules, IPv4 first.
  returned: when O(state=severed)
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._cutover import firewall
from ..module_utils._cutover.fence import FENCE
from ..module_utils._run.on_host import run_module

ARGUMENT_SPEC: dict[str, Any] = {
    "state": {"type": "str", "choices": ["severed", "restored"], "default": "severed"},
    "source_hosts": {"type": "list", "elements": "str"},
    "source_ports": {"type": "list", "elements": "int", "default": [2181, 2888, 3888]},
    "own_ports": {"type": "list", "elements": "int", "default": [2888, 3888]},
}


def sever(module: AnsibleModule) -> dict[str, Any]:
    options = dict(module.params)
    if options.pop("state") == "restored":
        return {"changed": firewall.take_down(FENCE, check_mode=module.check_mode)}
    return firewall.ensure_fence(**options, check_mode=module.check_mode)


def main() -> None:
    run_module(sever, ARGUMENT_SPEC, required_if=[("state", "severed", ("source_hosts",))])


if __name__ == "__main__":
    main()
