#!/usr/bin/python
# Copyright (c) kafka_ops.zk_migration contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: zk_txnlog_tail
short_description: Read the newest transactions in a ZooKeeper server's logs
version_added: 0.1.0
description:
  - Reads the end of a ZooKeeper server's transaction logs with mmap. It starts no JVM, and takes about as
    long on a log of gigabytes as on a small one.
  - The server may be running or stopped. A last record that is only partly written is left out.
  - Damage in a record that it reads is a failure that names the file and the offset.
author:
  - kafka_ops.zk_migration contributors
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
    details: It only reads, so it does the same in check mode.
  diff_mode:
    description: Returns what has changed when in diff mode.
    support: N/A
    details: It changes nothing.
options:
  data_dir:
    description: The server's C(dataDir), with or without the final C(version-2).
    type: path
    required: true
  data_log_dir:
    description:
      - The server's C(dataLogDir), with or without the final C(version-2).
      - Needed when zoo.cfg sets it. Otherwise the logs are in O(data_dir).
    type: path
  count:
    description: The most transactions to return, from 0 to 100000. With 0, only RV(last_zxid) is read.
    type: int
    default: 10
  subtree:
    description:
      - The absolute path of a znode. Only transactions that change it or a znode under it, or that may, are
        returned. V(/kafka) does not cover C(/kafka2).
      - Before ZooKeeper 3.6 a C(closeSession) does not name the ephemeral znodes that it deletes, so each of
        those is returned, with no paths.
      - The search goes back through all retained logs until it has O(count) transactions.
    type: str
notes:
  - The remote user must be able to read the server's directories.
  - Znode data and ACLs are never returned.
"""

EXAMPLES = r"""
- name: Read the last ten transactions
  kafka_ops.zk_migration.zk_txnlog_tail:
    data_dir: /var/lib/zookeeper
  register: newest

- name: Find the last change under Kafka's chroot, with the logs on a disk of their own
  kafka_ops.zk_migration.zk_txnlog_tail:
    data_dir: /var/lib/zookeeper
    data_log_dir: /mnt/txnlog/zookeeper
    subtree: /kafka
    count: 1
  register: last_kafka_change
"""

RETURN = r"""
last_zxid:
  description:
    - The highest zxid on disk, in a log or as the name of a complete snapshot, whatever O(subtree) is.
    - V(0x0) when there is neither.
  returned: success
  type: str
  sample: "0x300001a2f"
transactions:
  description: The newest transactions, oldest first.
  returned: success
  type: list
  elements: dict
  contains:
    zxid:
      description: The transaction's id.
      type: str
      sample: "0x300001a2f"
    session:
      description: The id of the session that made it. The top byte is the id of the server that opened it.
      type: str
      sample: "0x400000c4e5a0001"
    type:
      description: ZooKeeper's name for the operation, such as V(create), V(multi) or V(closeSession).
      type: str
      sample: multi
    paths:
      description:
        - The znodes that it creates, changes or deletes, each named once.
        - Empty for an error, a failed multi, a new session, and a C(closeSession) from before ZooKeeper 3.6.
      type: list
      elements: str
      sample: [/kafka/brokers/ids/1]
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._core.errors import MigrationError
from ..module_utils._core.zxid import to_hex
from ..module_utils._run.on_host import run_module
from ..module_utils._zookeeper.subtree import Subtree
from ..module_utils._zookeeper.txnlog.store import Store

MAX_COUNT = 100_000
ARGUMENT_SPEC = {
    "data_dir": {"type": "path", "required": True},
    "data_log_dir": {"type": "path"},
    "count": {"type": "int", "default": 10},
    "subtree": {"type": "str"},
}


def parse_subtree(path: str | None) -> Subtree | None:
    if path is None:
        return None
    if not path.startswith("/") or {"", ".", ".."} & set(path.rstrip("/").split("/")[1:]):
        raise MigrationError(f"subtree must be the absolute path of a znode, such as /kafka, not {path!r}.")
    return Subtree.under(path)


def open_store(data_dir: str, data_log_dir: str | None) -> Store:
    store = Store(data_dir, data_log_dir)
    for directory, option, setting in zip(store.directories, ("data_dir", "data_log_dir"), ("dataDir", "dataLogDir")):
        if not directory.is_dir():
            raise MigrationError(
                f"There is no directory {directory}. Set {option} to the {setting} in the server's zoo.cfg."
            )
    return store


def read_tail(module: AnsibleModule) -> dict[str, Any]:
    options = module.params
    if options["count"] is None or not 0 <= options["count"] <= MAX_COUNT:
        raise MigrationError(f"count must be from 0 to {MAX_COUNT}, not {options['count']}.")
    subtree = parse_subtree(options["subtree"])
    store = open_store(options["data_dir"], options["data_log_dir"])
    if not options["data_log_dir"] and store.first_logged_zxid() is None:
        module.warn(f"{store.directories[0]} holds no log. If zoo.cfg sets dataLogDir, set data_log_dir to it.")
    # The zxid is read last, so that on a running server no transaction is newer than it.
    transactions = [
        {
            "zxid": to_hex(each.zxid),
            "session": to_hex(each.session),
            "type": each.type,
            "paths": list(each.paths),
        }
        for each in store.tail(options["count"], subtree)
    ]
    return {"transactions": transactions, "last_zxid": to_hex(store.last_zxid())}


def main() -> None:
    run_module(read_tail, ARGUMENT_SPEC)


if __name__ == "__main__":
    main()
