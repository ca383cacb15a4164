#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zk_source_seal
short_description: Prove a write on the promoted dest, then keep brokers out of the source's stale copy
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - A broker that came back to the source would lead every partition from stale metadata, and lose the messages
    that it acknowledged. The seal takes CREATE out of the ACL of the source's C(brokers/ids), so it exits instead.
  - The old ACL goes into this host's journal first. Run it on a broker's host, as the dests are fenced.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.state_dir
  - kafka_ops.zk_migration._options.both_ensembles
  - kafka_ops.zk_migration._options.kazoo
options:
  dest_ids:
    description: Their ids. A O(source) that turns out to be one of them is refused.
    type: list
    elements: int
    required: true
  seal:
    description: If not, only the write is proved.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Seal the source
  kafka_ops.zk_migration.zk_source_seal:
    source: ["zk-old-1:2181"]
    dests: ["zk-new-1:2181", "zk-new-2:2181", "zk-new-3:2181"]
    dest_ids: [41, 42, 43]
    chroot: /kafka
  run_once: true
"""

RETURN = r"""
write_zxid:
  description: The zxid of the write, an ephemeral znode that is gone again.
  returned: outside check mode, unless the source was already sealed
  type: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._client import seal
from ..module_utils._client.session import connect
from ..module_utils._entry import BOTH_ENSEMBLES, KAZOO, STATE_DIR, run_module
from ..module_utils._host.install import KAFKA
from ..module_utils._host.journal import Journal
from ..module_utils._model.endpoints import parse_all
from ..module_utils._ops import aftermath

ARGUMENT_SPEC: dict[str, Any] = {
    **STATE_DIR,
    **KAZOO,
    **BOTH_ENSEMBLES,
    "dest_ids": {"type": "list", "elements": "int", "required": True},
    "seal": {"type": "bool", "default": True},
}


def seal_source(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    dests, chroot = parse_all(params["dests"]), params["chroot"].rstrip("/")
    if not params["seal"]:
        return {} if module.check_mode else {"write_zxid": aftermath.prove_write(dests, chroot)}
    with connect(parse_all(params["source"])) as source:
        result: dict[str, Any] = {"changed": not seal.is_in_acl(source, chroot)}
        if module.check_mode:
            return result
        if result["changed"]:
            written = result["write_zxid"] = aftermath.prove_write(dests, chroot)
            aftermath.seal_source(source, chroot, params["dest_ids"], Journal(params["state_dir"], KAFKA.role))
            result["summary"] = f"The dest took a write, at {written}. The source's {seal.path_of(chroot)} is sealed."
    aftermath.prove_seal(parse_all(params["source"]), chroot)
    return result


def main() -> None:
    run_module(seal_source, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
