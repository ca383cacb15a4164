---
- name: Survey the dests
  kafka_ops.zk_migration.migration_step: {call: survey.dest, is_last: true}
  register: _zk_migration

- name: Show where things stand
  kafka_ops.zk_migration.migration_step: {call: survey.conclude}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
  register: _zk_migration

- name: Pass the status on to AWX
  ansible.builtin.set_stats:
    data:
      kafka_zk_migration: "{{ _zk_migration.status }}"
    aggregate: false
  run_once: true
