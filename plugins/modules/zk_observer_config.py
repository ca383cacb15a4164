#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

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
  - kafka_ops.zk_migration._options.zookeeper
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
  state_dir:
    description: Where this host keeps its journal and backups.
    type: str
    default: /var/lib/zk_migration
  config:
    description: The path of the server's config. By default the one that it runs with, or the one in a usual place.
    type: str
  service:
    description: The systemd unit or SysV script that runs the server. Discovered by default.
    type: str
  start_command:
    description: A shell command that starts the server and returns, in place of O(service).
    type: str
  stop_command:
    description: A shell command that stops the server, in place of O(service).
    type: str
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
