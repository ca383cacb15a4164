#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zk_dest_cleanup
short_description: Drop the other tenants' znodes from the promoted dest
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - The dest replicated the source's whole tree. This drops what is not Kafka's, and says which files still hold it.
  - It refuses any server that is not a voter of the dest, and never touches Kafka's subtree.
  - A tree in which a client of the dest has written or owns anything stays.
  - While the dest has a client that is no broker, it drops only O(paths).
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.kazoo
  - kafka_ops.zk_migration._options.run_id
options:
  step:
    description: V(drop) runs on one dest. V(finish) then runs on each, and journals that the migration is over.
    type: str
    choices: [drop, finish]
    required: true
  install:
    description: The options with which M(kafka_ops.zk_migration.zk_observer_config) finds the server.
    type: dict
    required: true
  dests:
    description: For V(drop), the dest's servers, as C(host:port).
    type: list
    elements: str
  broker_connections:
    description: For V(drop), the brokers' own ends of their connections to those, as C(address:port).
    type: list
    elements: str
    default: []
  written_via_dest:
    description: For V(drop), paths under which the dests' logs show that their clients have written.
    type: list
    elements: str
    default: []
  dest_ids:
    description: For V(drop), the ids of the dest's servers.
    type: list
    elements: int
  chroot:
    description: Kafka's chroot.
    type: str
    default: ""
  source:
    description: One of the source's servers, for the commands that V(drop) prints. It is not contacted.
    type: str
    default: SOURCE:PORT
  cut:
    description: For V(drop), the last of the source's zxids that every dest holds, as hex.
    type: str
  paths:
    description: The only trees to drop, or V(none). By default all beside O(chroot), if there is one.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Drop all but /kafka
  kafka_ops.zk_migration.zk_dest_cleanup:
    step: drop
    install: {state_dir: /var/lib/zk_migration}
    dests: ["zk-new-1:2181", "zk-new-2:2181", "zk-new-3:2181"]
    dest_ids: [41, 42, 43]
    chroot: /kafka
    cut: "0x100000a2f"
  run_once: true
"""

RETURN = r"""
dropped:
  description: How many znodes went with each path.
  returned: for V(drop)
  type: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import KAZOO, RUN_ID, run_module
from ..module_utils._host.dest import Dest
from ..module_utils._host.install import ZOOKEEPER, Install
from ..module_utils._model.endpoints import parse_all
from ..module_utils._model.errors import MigrationError
from ..module_utils._model.zxid import from_hex
from ..module_utils._ops import cleanup

ARGUMENT_SPEC: dict[str, Any] = {
    **KAZOO,
    **RUN_ID,
    "step": {"type": "str", "choices": ["drop", "finish"], "required": True},
    "install": {"type": "dict", "required": True},
    "dests": {"type": "list", "elements": "str"},
    "broker_connections": {"type": "list", "elements": "str", "default": []},
    "written_via_dest": {"type": "list", "elements": "str", "default": []},
    "dest_ids": {"type": "list", "elements": "int"},
    "chroot": {"type": "str", "default": ""},
    "source": {"type": "str", "default": "SOURCE:PORT"},
    "cut": {"type": "str"},
    "paths": {"type": "list", "elements": "str", "default": []},
}


def clean(module: AnsibleModule) -> dict[str, Any]:
    params, check_mode = module.params, module.check_mode
    dest, chroot = Dest(Install.discover(ZOOKEEPER, params["install"])), params["chroot"].rstrip("/")
    if params["step"] == "finish":
        changed = dest.journal.last("cleaned") is None
        if changed and not check_mode:
            dest.journal.record("cleaned")
        return {"changed": changed, "summary": "\n".join(cleanup.remaining_copies(dest))}
    asked = cleanup.Request(
        dests=parse_all(params["dests"]),
        dest_ids=params["dest_ids"],
        chroot=chroot,
        paths=params["paths"],
        cut=from_hex(params["cut"]),
        broker_connections=set(params["broker_connections"]),
        written_via_dest=params["written_via_dest"],
    )
    pruning = cleanup.drop_other_tenants(dest.local_endpoint, asked, check_mode=check_mode)
    summary = "\n".join(cleanup.describe(pruning, chroot, params["source"], check_mode=check_mode))
    if pruning.refused:
        raise MigrationError(
            f"{summary}\nTheir ACLs keep us from dropping {', '.join(pruning.refused)}. Give zk_migration_digest the "
            "dest's super user, or name the paths to drop in zk_migration_cleanup_paths. Then run again."
        )
    return {"changed": bool(pruning.dropped), "dropped": pruning.dropped, "summary": summary}


def main() -> None:
    run_module(clean, ARGUMENT_SPEC, required_if=[("step", "drop", ("dests", "dest_ids", "cut"))])


if __name__ == "__main__":
    main()
