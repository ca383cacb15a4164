#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: migration_step
short_description: Take one step of the collection's playbooks
version_added: 0.2.0
author:
  - kafka_ops.zk_migration contributors
description:
  - For the collection's own roles. It is no interface for users, and changes without notice.
  - A step is a Python function on the controller, which calls others on the task's host through this module.
    It reads the C(zk_migration_*) variables of that task, and what earlier steps of the run have noted.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
options:
  call:
    description: The step. V(observer.compare) is the function C(compare) in C(module_utils/_observer/steps.py).
    type: str
    required: true
  goal:
    description: For a survey, the tag that it is made for.
    type: str
"""

EXAMPLES = r"""
- name: Check the tags, groups and variables
  kafka_ops.zk_migration.migration_step: {call: run.check_request}
  run_once: true
"""

RETURN = ""

from ..module_utils._run.on_host import answer, run_module

if __name__ == "__main__":
    run_module(answer, {"handover": {"type": "str", "no_log": True}, "archives": {"type": "list"}})
