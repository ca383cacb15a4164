#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: port_check
short_description: Check that no firewall stands between this host and some ports
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Opens a TCP connection to each port, all at once, and closes it.
  - A port that nothing listens on yet can be held open first, for a minute at most.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
options:
  step:
    description: What to do.
    type: str
    default: try
    choices:
      hold: Listen on O(own_ports), unless this host is one of O(source_hosts), or cannot resolve them.
      try: Reach O(ports).
      release: Stop listening.
  address:
    description: For V(hold), where the others reach this host.
    type: str
  own_ports:
    description: For V(hold), ports that must be free.
    type: list
    elements: int
    default: []
  source_hosts:
    description: For V(hold), the hosts that the fence will cut off.
    type: list
    elements: str
    default: []
  ports:
    description: What to reach.
    type: list
    elements: dict
    default: []
    suboptions:
      host:
        description: A name or an address.
        type: str
        required: true
      port:
        description: The TCP port.
        type: int
        required: true
      listens:
        description: If not, a refusal from that host also shows that the way is open.
        type: bool
        default: true
"""

EXAMPLES = r"""
- name: Reach a source server, which binds its quorum port only while it leads
  kafka_ops.zk_migration.port_check:
    ports:
      - {host: zk-old-1, port: 3888}
      - {host: zk-old-1, port: 2888, listens: false}
"""

RETURN = ""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import run_module
from ..module_utils._host import firewall, held_ports, network
from ..module_utils._model.errors import MigrationError

_PORT = {
    "host": {"type": "str", "required": True},
    "port": {"type": "int", "required": True},
    "listens": {"type": "bool", "default": True},
}
ARGUMENT_SPEC: dict[str, Any] = {
    "step": {"type": "str", "default": "try", "choices": ["hold", "try", "release"]},
    "address": {"type": "str"},
    "own_ports": {"type": "list", "elements": "int", "default": []},
    "source_hosts": {"type": "list", "elements": "str", "default": []},
    "ports": {"type": "list", "elements": "dict", "default": [], "options": _PORT},
}


def check(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    if params["step"] == "release":
        held_ports.release()
    elif params["step"] == "hold":
        firewall.source_addresses(params["source_hosts"])
        if taken := held_ports.hold(params["address"], params["own_ports"]):
            raise MigrationError(f"Another program listens on port {taken[0]}, which ZooKeeper needs. Stop it.")
    elif problem := network.closed_ports(params["ports"]):
        raise MigrationError(problem)
    return {}


def main() -> None:
    run_module(check, ARGUMENT_SPEC, required_if=[("step", "hold", ["address"])])


if __name__ == "__main__":
    main()
