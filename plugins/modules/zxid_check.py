#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

DOCUMENTATION = r"""
module: zxid_check
short_description: Check that every dest has caught up with the source on Kafka's subtree
version_added: 0.1.0
author:
  - kafka_ops.zk_migration contributors
description:
  - Fails unless each dest is an observer that lags by under a second, and its copy of the subtree has the
    source's data, ACLs and stats. Equal zxids alone do not show that.
  - Both may be written to meanwhile.
  - A source from 3.6 on gets one request for 500 znodes, and an older one a request for each. Given only one
    dest, it is also asked for each ACL. The slower it answers, the fewer requests it gets.
  - It runs on any one host that reaches all their client ports, and only reads.
extends_documentation_fragment:
  - kafka_ops.zk_migration._options
  - kafka_ops.zk_migration._options.zookeeper
options:
  source:
    description: The source's servers, as C(host:port). A follower is read if one answers, and the leader if none does.
    type: list
    elements: str
    required: true
  dests:
    description: The dest's servers, as C(host:port).
    type: list
    elements: str
    required: true
  chroot:
    description: Kafka's chroot. With none, its subtree is the znodes that it keeps at the root.
    type: str
    default: ""
  mark:
    description: A zxid of the source, which every one of O(logged) must have reached.
    type: str
  logged:
    description: For each dest, the C(last_zxid) that M(kafka_ops.zk_migration.zk_txnlog_tail) read after O(mark) was.
    type: dict
  dest_ids:
    description: If given, a session that any other server opened may hold no ephemeral znode in the subtree.
    type: list
    elements: int
"""

EXAMPLES = r"""
- name: Compare the observers' copies with the source
  kafka_ops.zk_migration.zxid_check:
    source: ["zk-old-1:2181"]
    dests: ["zk-new-1:2181", "zk-new-2:2181", "zk-new-3:2181"]
    chroot: /kafka
  run_once: true
"""

RETURN = r"""
znodes:
  description: How many znodes were compared on each dest.
  returned: success
  type: int
"""
