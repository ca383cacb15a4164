#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zk_source_verify
short_description: Prove that the seal holds, and that the source took no write after the cut
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Tries to register on the source, in a transaction that cannot succeed, and expects to be turned away.
  - Then fails with each znode of the source's stale subtree that was created, changed or deleted after the cut.
  - It changes nothing. Run it on a broker's host, as the dests are fenced.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.both_ensembles
  - kafka_ops.zk_migration._options.kazoo
options:
  dest_ids:
    description: The ids of the dest's servers. A O(source) that turns out to be one of them is refused.
    type: list
    elements: int
    required: true
  cut:
    description: The last of the source's zxids that every dest holds, as hex.
    type: str
    required: true
  seal:
    description: Whether a seal is expected.
    type: bool
    default: true
  accept_late_writes:
    description: List late writes without failing, once they have been dealt with.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Verify the source
  kafka_ops.zk_migration.zk_source_verify:
    source: ["zk-old-1:2181"]
    dests: ["zk-new-1:2181"]
    dest_ids: [41, 42, 43]
    chroot: /kafka
    cut: "0x100000a2f"
  run_once: true
"""

RETURN = r"""
late_writes:
  description: Up to 50 of them.
  returned: success
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._client.session import connect, refuse_if_dest
from ..module_utils._entry import BOTH_ENSEMBLES, KAZOO, run_module
from ..module_utils._model.endpoints import parse_all
from ..module_utils._model.errors import MigrationError
from ..module_utils._model.zxid import from_hex
from ..module_utils._ops import aftermath

ARGUMENT_SPEC: dict[str, Any] = {
    **KAZOO,
    **BOTH_ENSEMBLES,
    "dest_ids": {"type": "list", "elements": "int", "required": True},
    "cut": {"type": "str", "required": True},
    "seal": {"type": "bool", "default": True},
    "accept_late_writes": {"type": "bool", "default": False},
}


def verify(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    chroot, cut = params["chroot"].rstrip("/"), params["cut"]
    if not params["source"]:
        raise MigrationError("The source cannot be read, so nothing can be proved of it. Run again once it serves.")
    with connect(parse_all(params["source"])) as source:
        source.sync()
        refuse_if_dest(source, params["dest_ids"])
        if params["seal"]:
            aftermath.prove_seal(parse_all(params["source"]), chroot)
        late = aftermath.find_late_writes(source, parse_all(params["dests"]), chroot, from_hex(cut))
    found = f"On the source after the cut at {cut}: {'; '.join(late) or 'no write to the subtree'}."
    if late and not params["accept_late_writes"]:
        raise MigrationError(
            f"{found} The dest lacks these writes. Point their client at the dest, repeat those that matter, "
            "and set zk_migration_accept_late_writes=true."
        )
    return {"late_writes": late, "summary": f"The seal holds. {found}" if params["seal"] else found}


def main() -> None:
    run_module(verify, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
