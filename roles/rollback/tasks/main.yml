---
# The playbook then restarts the brokers onto the source, with the rolling_restart role, and goes on with restore.yml.
- name: Check that there is a way back
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: rollback}
