---
- name: Read where each dest's copy ends
  kafka_ops.zk_migration.migration_step: {call: cutover.read_last_zxid}

- name: Fetch the newest copy, if any dest is behind it
  kafka_ops.zk_migration.migration_step: {call: cutover.fetch_newest_copy}

- name: Give it to the dests that are behind
  kafka_ops.zk_migration.migration_step: {call: cutover.give_newest_copy}
