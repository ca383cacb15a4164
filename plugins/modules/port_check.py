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
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
options:
  ports:
    description: What to reach.
    type: list
    elements: dict
    required: true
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
from ..module_utils._host import network
from ..module_utils._model.errors import MigrationError

_PORT = {
    "host": {"type": "str", "required": True},
    "port": {"type": "int", "required": True},
    "listens": {"type": "bool", "default": True},
}
ARGUMENT_SPEC: dict[str, Any] = {"ports": {"type": "list", "elements": "dict", "required": True, "options": _PORT}}


def check(module: AnsibleModule) -> dict[str, Any]:
    if problem := network.closed_ports(module.params["ports"]):
        raise MigrationError(problem)
    return {}


def main() -> None:
    run_module(check, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
