---
- name: Check that nothing stands in the way
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.preflight}
  vars: {_zk_migration_goal: rehearse}

- name: Rehearse the cutover
  ansible.builtin.import_tasks: if_due.yml
  vars: {_zk_migration_goal: rehearse}
