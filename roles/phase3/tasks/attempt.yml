---
- name: Survey again
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: phase3}

- name: Arm the guards, which run the window, unless the cutover has gone through
  kafka_ops.zk_migration.migration_step: {call: cutover.arm}

- name: See the attempt to its end
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: settle}
