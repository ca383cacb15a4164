#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: kafka_roll_request
short_description: Gather the brokers' reports and the operator's wishes for a rolling restart
version_added: 0.1.0
description:
  - Runs on the controller alone, and changes nothing.
  - Checks the options of a roll, and joins them with what M(kafka_ops.zk_migration.kafka_rolling_restart)
    found on each broker, for M(kafka_ops.zk_migration.kafka_roll_monitor) to plan with.
author:
  - kafka_ops.zk_migration contributors
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
options:
  group:
    description: The inventory group of all the cluster's brokers.
    type: str
    required: true
  registered_as:
    description: The variable in which each broker has registered its V(inspect) step.
    type: str
    required: true
  hosts:
    description: Restart exactly these, and any whose restart was interrupted. By default, all that need it.
    type: list
    elements: str
  has_settings:
    description: Whether settings are to be changed. If not, every broker needs a restart.
    type: bool
    default: false
  probe_host:
    description: The host that plans and monitors the roll. By default the first broker that runs.
    type: str
  zookeeper:
    description: The connect string to read from. By default that broker's own.
    type: str
  excused_brokers:
    description: Inventory names or ids of brokers that may be dead, unreachable or not in the inventory.
    type: list
    elements: str
    default: []
  excused_topics:
    description: Topics, or partitions such as V(orders-7), that may become unavailable.
    type: list
    elements: str
    default: []
  max_parallel:
    description: The most brokers in one batch. By default 5% of the cluster, and at least one.
    type: int
  max_brokers:
    description: The most brokers to restart in this run.
    type: int
  through_servers:
    description: Ids of ZooKeeper servers. The roll stops at a restarted broker whose session none of them opened.
    type: list
    elements: int
  before_tasks:
    description: A file of tasks to run before each restart.
    type: path
  edit_tasks:
    description: A file of tasks that edit the config.
    type: path
  after_tasks:
    description: A file of tasks to run after each restart.
    type: path
"""

EXAMPLES = r"""
- name: Inspect the brokers
  kafka_ops.zk_migration.kafka_rolling_restart:
  register: inspected

- name: Ask for a restart of all of them, two at a time
  kafka_ops.zk_migration.kafka_roll_request:
    group: kafka_brokers
    registered_as: inspected
    max_parallel: 2
  run_once: true
  register: asked
"""

RETURN = r"""
is_needed:
  description: False when O(hosts) is empty and no restart was interrupted. Nothing else is returned then.
  returned: success
  type: bool
request:
  description: The monitor's option of that name.
  returned: when RV(is_needed)
  type: dict
probe_host:
  description: Where to run the monitor.
  returned: when RV(is_needed)
  type: str
zookeeper:
  description: The connect string for the monitor.
  returned: when RV(is_needed)
  type: str
hooks:
  description: Under C(before), C(edit) and C(after), a list with that file's absolute path, or an empty one.
  returned: when RV(is_needed)
  type: dict
"""
