---
# The playbook then restarts the brokers onto the dests, with the rolling_restart role.
- name: Check that the dests are fit for the brokers
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.preflight}
  vars: {_zk_migration_goal: phase2}

- name: Compare each dest's copy of Kafka's subtree with the source's
  kafka_ops.zk_migration.migration_step: {call: observer.compare, goal: phase2}
  run_once: true
