#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_lock
short_description: Wait until no other run holds a dest
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - A module that is given C(run_id) takes its host's lock. This one clears the way for it.
  - It fails if the holder is alive. One that died on this controller is passed at once, and any other
    after 30 seconds of silence.
  - From then on the controller renews this run's lock every few seconds, until the playbook ends.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.state_dir
  - kafka_ops.zk_migration._options.resume
options:
  run:
    description: This run's id, from M(kafka_ops.zk_migration.migration_request).
    type: str
    required: true
  dead_run:
    description: Set by the action plugin. A holder whose process it has seen to be gone.
    type: str
"""

EXAMPLES = r"""
- name: Wait for any other run
  kafka_ops.zk_migration.migration_lock:
    run: "{{ request.id }}"
"""

RETURN = r"""
open:
  description: Whether an earlier run left a cutover open on this host.
  returned: success
  type: bool
is_held_by_another_run:
  description: Whether that is why it failed.
  returned: if so
  type: bool
holder:
  description: The run that the action plugin is to look for.
  returned: while the action plugin is at work
  type: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import RESUME, STATE_DIR, run_module
from ..module_utils._host import run_lock
from ..module_utils._host.journal import Journal, has_open_cutover

ARGUMENT_SPEC: dict[str, Any] = {
    **STATE_DIR,
    **RESUME,
    "run": {"type": "str", "required": True},
    "dead_run": {"type": "str"},
}


def lock(module: AnsibleModule) -> dict[str, Any]:
    params = module.params
    holder = None if module.check_mode else run_lock.holder()
    if holder and holder.run_id != params["run"]:
        if params["dead_run"] is None and not run_lock.has_lapsed(holder):
            return {"holder": holder.run_id}
        run_lock.outwait(holder, params["resume"].get("last_seen"), is_dead=holder.run_id == params["dead_run"])
    return {"open": has_open_cutover(Journal(params["state_dir"], "dest").events())}


def main() -> None:
    run_module(lock, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
