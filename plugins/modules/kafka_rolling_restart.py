#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

DOCUMENTATION = r"""
module: kafka_rolling_restart
short_description: Restart a Kafka broker safely, with new settings if need be
version_added: 0.1.0
description:
  - With O(step=restart), it waits until every partition can spare this host's broker, backs up and edits
    C(server.properties), restarts the broker without ever killing it, and waits until it is back in its ISRs.
  - A broker that fails to start gets its old config back, and the task fails. The next run finishes a restart that
    was interrupted.
  - It reads the cluster's state from the ZooKeeper that the broker names, with no JMX and no JVM.
  - The play must have C(serial=1). The playbook C(kafka_ops.zk_migration.rolling_restart) takes the same steps for
    several brokers at once, with the controller last.
  - An option that is left out takes the value of that playbook's variable, such as C(zk_migration_excused_topics).
author:
  - kafka_ops.zk_migration contributors
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.zookeeper
options:
  step:
    description:
      - V(inspect) changes nothing, and returns RV(broker).
      - V(restart) restarts the broker. With O(settings), it does so only if the broker does not run with them yet.
    type: str
    default: inspect
    choices: [inspect, restart]
  settings:
    description:
      - The keys to set in C(server.properties). A null removes its key, and a list is joined with commas.
      - No value is shown or logged. Only connect strings, and quantities such as sizes and times, are journalled.
    type: dict
    default: {}
  revert:
    description:
      - Give the keys of O(settings) the values that they had before this module edited them.
      - Edits by others are kept. Where no edit was journalled, O(settings) are applied.
    type: bool
    default: false
  excused_brokers:
    description: The ids of brokers that may be dead.
    type: list
    elements: str
    default: []
  excused_topics:
    description: Topics, or partitions such as V(orders-7), that may become unavailable.
    type: list
    elements: str
    default: []
  stop_timeout:
    description: Seconds to wait for the shutdown. The broker is never killed.
    type: int
    default: 1800
  start_timeout:
    description: Seconds to wait for a start to launch the JVM, and for that to register.
    type: int
    default: 1800
  stall_timeout:
    description: Seconds to wait for partitions while none of them recovers.
    type: int
    default: 1800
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
- name: See whether this broker needs a restart for a new setting
  kafka_ops.zk_migration.kafka_rolling_restart:
    settings:
      num.io.threads: 16
  register: inspected

# The play has "serial: 1".
- name: Give it that setting, restart it, and wait until it is back in sync
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: restart
    settings:
      num.io.threads: 16
"""

RETURN = r"""
broker:
  description: The broker as it was found. These are the main keys.
  returned: success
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
"""
