---
# Each task does nothing if its last answer is fresh, and no step has changed anything since.
- name: Survey the dests
  kafka_ops.zk_migration.migration_step: {call: survey.dest}
  register: _zk_migration

- name: Survey the cluster
  kafka_ops.zk_migration.migration_step: {call: survey.cluster, goal: "{{ _zk_migration_goal }}"}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
  register: _zk_migration
