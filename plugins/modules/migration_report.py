#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_report
short_description: Write the migration's report, as JSON and as one HTML page
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Puts together the findings, what changed on each host and where its backups are, each cutover's timeline and
    zxids, and the proof. It runs on the controller, and contacts no host.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
attributes:
  check_mode:
    description: It changes no host, so it writes the report in check mode too.
    support: full
options:
  dests:
    description: The dest hosts' names.
    type: list
    elements: str
    required: true
  brokers:
    description: The broker hosts' names.
    type: list
    elements: str
    required: true
  status:
    description: The C(status) from M(kafka_ops.zk_migration.migration_survey).
    type: dict
    required: true
  proof:
    description: The result of M(kafka_ops.zk_migration.zk_source_verify).
    type: dict
    default: {}
  path:
    description: Where to write, on the controller. C(.json) and C(.html) are added.
    type: path
    required: true
notes:
  - Each host must have been surveyed as for M(kafka_ops.zk_migration.migration_survey), with C(history).
"""

EXAMPLES = r"""
- name: Write the report
  kafka_ops.zk_migration.migration_report:
    dests: "{{ groups.zk_dest }}"
    brokers: "{{ groups.kafka_brokers }}"
    status: "{{ survey.status }}"
    path: zk-migration-report
  run_once: true
"""

RETURN = r"""
report:
  description: What the JSON file holds.
  returned: success
  type: dict
html:
  description: The page.
  returned: success
  type: str
"""
