---
- name: Check that the brokers are back on the source
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: restore}

# All stop before any starts: a server of the old ensemble would call on an observer under the source's ids.
- name: Stop the observers, and put their configs and data back
  kafka_ops.zk_migration.migration_step: {call: observer.restore, start: false}

- name: Start the servers that were found running
  kafka_ops.zk_migration.migration_step: {call: observer.restore, start: true}
