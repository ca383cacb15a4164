#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_request
short_description: Refuse a run whose tags, groups, limit or variables are wrong
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Ansible passes over an unknown tag, an empty group and a misspelt variable, and exits with success. This fails.
  - It runs on the controller, and contacts no host.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
options:
  dest_group:
    description: The group of the new ensemble's hosts.
    type: str
    required: true
  broker_group:
    description: The group of the brokers.
    type: str
    required: true
  source_group:
    description: The group of the old ensemble's hosts, which may be missing.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Check the request
  kafka_ops.zk_migration.migration_request:
    dest_group: zk_dest
    broker_group: kafka_brokers
    source_group: zk_source
  run_once: true
"""

RETURN = r"""
id:
  description: Names this run to the dests' lock. Empty for a run that changes nothing.
  returned: success
  type: str
"""
