#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: kafka_rolling_restart
short_description: Restart a Kafka broker as part of a safe roll, with new settings if need be
version_added: 0.1.0
description:
  - Does a broker's own part of a rolling restart. It backs up and edits C(server.properties), stops the
    broker without ever killing it, starts it, and puts the old config back if it fails to start.
  - It stops a broker only with a clearance from M(kafka_ops.zk_migration.kafka_roll_monitor).
    The playbook C(kafka_ops.zk_migration.rolling_restart) puts the two together.
  - The long waits are left to the monitor, so that a batch may be larger than Ansible's number of forks.
  - Each step is journalled, so that the next run can finish an interrupted restart.
author:
  - kafka_ops.zk_migration contributors
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.install
  - kafka_ops.zk_migration._options.kazoo
  - kafka_ops.zk_migration._options.resume
options:
  step:
    description: What to do.
    type: str
    default: inspect
    choices:
      inspect: Change nothing, and return RV(broker).
      prepare: Back the config up, before other tasks edit it.
      stop: Back up and edit the config, and ask the broker to stop.
      start: Wait for the process to exit, and start the broker.
      watch: If the broker has exited since its start, start it with the old config.
      revive: After a failure, undo an edit that led to no stop, or start a broker that is left stopped.
      adopt: Journal that someone else has finished an interrupted restart.
  settings:
    description:
      - The keys to set in C(server.properties). A null removes its key, and a list is joined with commas.
      - No value is shown or logged. Only connect strings, and quantities such as sizes and times, are journalled.
    type: dict
    default: {}
  settings_json:
    description: Set by the action plugin, in place of O(settings), to keep the values out of logs.
    type: str
  revert:
    description:
      - Give the keys of O(settings) the values that they had before this module edited them.
      - Edits by others are kept. Where no edit was journalled, O(settings) are applied.
    type: bool
    default: false
  edited_by_others:
    description: Other tasks edit the config between V(prepare) and V(stop), which only checks O(settings).
    type: bool
    default: false
  clearance:
    description: For V(stop), what the monitor's V(clear) step has just returned.
    type: dict
  departure:
    description:
      - For V(start), this host's entry in the C(departures) that the monitor last returned, if it has one.
      - The broker is then started only if it exits within 15 s of its stop, and ZooKeeper shows it gone.
        If not, the step returns RV(is_stopping).
    type: dict
  stop_timeout:
    description: Seconds after which V(start) or V(revive) gives up waiting for the old process, and leaves it alone.
    type: int
    default: 1800
  start_timeout:
    description: Seconds after which it gives up waiting for a start to launch the JVM, and leaves that alone.
    type: int
    default: 1800
"""

EXAMPLES = r"""
- name: See whether this broker needs a restart for a new setting
  kafka_ops.zk_migration.kafka_rolling_restart:
    settings:
      num.io.threads: 16
  register: inspected

- name: Edit the config and stop the broker
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: stop
    settings:
      num.io.threads: 16
    clearance: "{{ cleared.clearance }}"

- name: Start it again
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: start
    departure: "{{ cleared.clearance.departures[inventory_hostname] | default(omit) }}"
"""

RETURN = r"""
broker:
  description: What the planner needs to know of this broker. These are the main keys.
  returned: for O(step=inspect)
  type: dict
  contains:
    id:
      description: Its broker id.
      type: int
    needs_edit:
      description: Whether its config differs from O(settings).
      type: bool
    is_interrupted:
      description: Whether a restart was begun and not finished.
      type: bool
is_stopping:
  description: Whether the broker has yet to be started. The monitor's V(back) step says when to try again.
  returned: for O(step=start) and O(step=watch)
  type: bool
setback:
  description: Why the roll must stop, as the broker has its old config back or was killed. Null if all went well.
  returned: for O(step=start) and O(step=watch)
  type: str
"""

import json
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import INSTALL, KAZOO, RESUME, run_module
from ..module_utils._host.install import KAFKA, Install
from ..module_utils._model.roll_types import Departure
from ..module_utils._ops import restart
from ..module_utils._ops.restart_config import Change
from ..module_utils._ops.restart_report import inspect

ARGUMENT_SPEC: dict[str, Any] = {
    **INSTALL,
    **KAZOO,
    **RESUME,
    "step": {
        "type": "str",
        "default": "inspect",
        "choices": ["inspect", "prepare", "stop", "start", "watch", "revive", "adopt"],
    },
    "settings": {"type": "dict", "default": {}},
    "settings_json": {"type": "str", "no_log": True},
    "revert": {"type": "bool", "default": False},
    "edited_by_others": {"type": "bool", "default": False},
    "clearance": {"type": "dict"},
    "departure": {"type": "dict"},
    "stop_timeout": {"type": "int", "default": 1800},
    "start_timeout": {"type": "int", "default": 1800},
}


def take_step(module: AnsibleModule) -> dict[str, Any]:
    install = Install.discover(KAFKA, module.params)
    with install.journal.turn():
        return _take_step(install, module.params, check_mode=module.check_mode)


def _take_step(install: Install, options: dict[str, Any], *, check_mode: bool) -> dict[str, Any]:
    settings = json.loads(options["settings_json"]) if options["settings_json"] else options["settings"]
    change = Change(settings, options["revert"], options["edited_by_others"])
    step, journal = options["step"], install.journal
    if step == "inspect":
        return {"broker": inspect(install, change)}
    if check_mode:
        return {"changed": step != "watch"}
    timeouts = restart.Timeouts(options["stop_timeout"], options["start_timeout"])
    if step == "adopt":
        return {"changed": restart.adopt(install)}
    if step == "prepare":
        restart.prepare(install, change)
        return {"changed": True}
    if step == "stop":
        restart.stop(install, change, **options["clearance"])
        return {"changed": True}
    if step == "revive":
        return {"changed": restart.revive(install, timeouts)}
    changed = (
        _start(install, options["departure"], timeouts) if step == "start" else restart.watch(install, timeouts.start)
    )
    if changed:
        restart.check_settings(install, change)
    return {"changed": changed, "is_stopping": bool(restart.open_stop(journal)), "setback": restart.setback(journal)}


def _start(install: Install, departure: Departure | None, timeouts: restart.Timeouts) -> bool:
    if departure:
        # Here, to spare the other steps the import of ZooKeeper's client.
        from ..module_utils._ops.roll_departure import is_seen_from_here

        if not (restart.stops_promptly(install.journal) and is_seen_from_here(departure)):
            restart.refuse_if_stop_failed(install)
            return False
    return restart.start(install, timeouts)


def main() -> None:
    run_module(take_step, ARGUMENT_SPEC, required_if=[("step", "stop", ["clearance"])])


if __name__ == "__main__":
    main()
