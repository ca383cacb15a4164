---
# The playbook then restarts the brokers onto the dests, with the rolling_restart role.
- name: Check that the dests are fit for the brokers
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.preflight}
  vars: {_zk_migration_goal: phase2}

- name: Rehearse the cutover, if no broker has moved and none has passed with today's configs
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.rehearse, tasks_from: if_due}
  vars: {_zk_migration_goal: phase2}

- name: Compare each dest's copy of Kafka's subtree with the source's
  kafka_ops.zk_migration.migration_step: {call: observer.compare, goal: phase2}
  run_once: true
