---
- name: Fence and stop the observers, and give them the voters' config
  kafka_ops.zk_migration.migration_step: {call: rehearsal.prepare}

- name: Start them as voters that no client can reach
  kafka_ops.zk_migration.migration_step: {call: rehearsal.start}

- name: Wait for a leader, and commit a write through each
  kafka_ops.zk_migration.migration_step: {call: rehearsal.await_quorum}

- name: Make them observers again
  ansible.builtin.import_tasks: end.yml

- name: Check that the rehearsal has passed
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: rehearsed}
