#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zk_observer_config
short_description: Make a ZooKeeper server an observer of another ensemble, a voter, or what it was
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Puts zoo.cfg and myid in the form asked for, keeps the user's other settings, and restarts the server if
    they changed.
  - The first change backs both files up and moves the server's data aside, since an observer would otherwise
    join on top of it. Nothing is deleted.
  - It also has the server start on boot, and purge old logs unless zoo.cfg says otherwise.
  - A host that has been made a voter is refused. So is a member of the source, or of any ensemble that has clients.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.install
  - kafka_ops.zk_migration._options.access
  - kafka_ops.zk_migration._options.run_id
  - kafka_ops.zk_migration._options.resume
options:
  state:
    description:
      - V(observer) replicates O(source_servers).
      - V(participant) votes among O(dest_servers). It checks no log, and needs
        M(kafka_ops.zk_migration.iptables_sever) to have cut off every source voter. It cannot be undone.
      - V(original) puts back the config, myid and data that were found. Others' edits stay.
    type: str
    choices: [observer, participant, original]
    default: observer
  server:
    description: This host, for V(observer). Its id must be above every id of the source.
    type: dict
    suboptions: &server
      id:
        description: The server's id.
        type: int
        required: true
      host:
        description: Where the other servers reach it.
        type: str
        required: true
      quorum_port:
        description: The port on which it would lead.
        type: int
        default: 2888
      election_port:
        description: The port for elections.
        type: int
        default: 3888
  source_servers:
    description: Every voter of the source, with its true id, for V(observer). Give an entry for each address.
    type: list
    elements: dict
    suboptions: *server
  source_groups:
    description: The source's C(group.N) and C(weight.N) settings, if its quorum is hierarchical.
    type: dict
    default: {}
  source_version:
    description: The C(version) in the source's C(/zookeeper/config), exactly. It is hex, with no C(0x).
    type: str
    default: "0"
  session_timeout_ms:
    description: Makes an observer grant no shorter session than this.
    type: int
  route:
    description: What the roles journal of the whole migration, for a later run to read.
    type: dict
  dest_servers:
    description: Every member of the new ensemble, this host included, for V(participant).
    type: list
    elements: dict
    suboptions: *server
  start:
    description:
      - Starts the server if it is stopped, and waits until an observer serves.
      - With V(original), the server is started only if it was found running.
    type: bool
    default: true
  afresh:
    description: Moves an observer's data aside, so that it takes a snapshot from the source and has no log to replay.
    type: bool
    default: false
  time_restart:
    description: Once the observer serves, restarts it once more, and journals how long that took.
    type: bool
    default: false
  timeout:
    description: Seconds to wait for the server to start, and for an observer to serve.
    type: int
    default: 180
"""

EXAMPLES = r"""
- name: Replicate the shared ensemble
  kafka_ops.zk_migration.zk_observer_config:
    server: {id: 41, host: zk-new-1}
    source_servers:
      - {id: 1, host: zk-old-1}
      - {id: 2, host: zk-old-2}
      - {id: 3, host: zk-old-3}

- name: Put everything back
  kafka_ops.zk_migration.zk_observer_config:
    state: original
"""

RETURN = r"""
restart_seconds:
  description: From stopping the observer until it served again.
  returned: with O(time_restart), outside check mode
  type: float
"""

import time
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._entry import ACCESS, INSTALL, RESUME, RUN_ID, run_module
from ..module_utils._host.dest import Dest
from ..module_utils._host.install import ZOOKEEPER, Install
from ..module_utils._model.ensemble import DEFAULT_ELECTION_PORT, DEFAULT_QUORUM_PORT
from ..module_utils._model.facts import Joined
from ..module_utils._model.zoo_cfg import Observing
from ..module_utils._ops import join, leave

SERVER: dict[str, Any] = {
    "id": {"type": "int", "required": True},
    "host": {"type": "str", "required": True},
    "quorum_port": {"type": "int", "default": DEFAULT_QUORUM_PORT},
    "election_port": {"type": "int", "default": DEFAULT_ELECTION_PORT},
}
ARGUMENT_SPEC: dict[str, Any] = {
    **INSTALL,
    **ACCESS,
    **RUN_ID,
    **RESUME,
    "state": {"type": "str", "choices": ["observer", "participant", "original"], "default": "observer"},
    "server": {"type": "dict", "options": SERVER},
    "source_servers": {"type": "list", "elements": "dict", "options": SERVER},
    "source_groups": {"type": "dict", "default": {}},
    "source_version": {"type": "str", "default": "0"},
    "session_timeout_ms": {"type": "int"},
    "route": {"type": "dict"},
    "dest_servers": {"type": "list", "elements": "dict", "options": SERVER},
    "start": {"type": "bool", "default": True},
    "afresh": {"type": "bool", "default": False},
    "time_restart": {"type": "bool", "default": False},
    "timeout": {"type": "int", "default": 180},
}


def configure(module: AnsibleModule) -> dict[str, Any]:
    params, check_mode = module.params, module.check_mode
    dest = Dest(Install.discover(ZOOKEEPER, params))
    if params["state"] == "original":
        return leave.restore(dest, start=params["start"], timeout=params["timeout"], check_mode=check_mode)._asdict()
    if params["state"] == "participant":
        change = leave.make_participant(dest, params["dest_servers"], check_mode=check_mode)
    else:
        observing = Observing(
            server=params["server"],
            source_servers=params["source_servers"],
            source_version=params["source_version"],
            session_timeout_ms=params["session_timeout_ms"],
        )
        if params["source_groups"]:
            observing["source_groups"] = {key: str(value) for key, value in params["source_groups"].items()}
        joined, afresh = Joined(observing=observing, route=params["route"]), params["afresh"] and not params["resume"]
        change = join.configure(dest, joined, afresh=afresh, check_mode=check_mode)
    must_start = params["start"] and not dest.install.process()
    result = {**change._asdict(), "changed": change.changed or must_start or params["time_restart"]}
    if params["start"] and not check_mode:
        dest.start(params["timeout"])
        if params["state"] == "observer":
            since = params["resume"].get("since", time.time())
            join.await_observer(dest, since, params["timeout"], changed=result["changed"])
            if params["time_restart"]:
                result["restart_seconds"] = join.time_restart(dest, params["timeout"])
    return result


def main() -> None:
    needed = [
        ("state", "observer", ("server", "source_servers")),
        ("state", "participant", ("dest_servers",)),
    ]
    run_module(configure, ARGUMENT_SPEC, required_if=needed)


if __name__ == "__main__":
    main()
