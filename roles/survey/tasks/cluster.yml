---
- name: Survey the cluster
  kafka_ops.zk_migration.migration_survey:
    goal: "{{ _zk_migration_goal }}"
    dests: "{{ _zk_migration_dests }}"
    brokers: "{{ groups[zk_migration_broker_group] }}"
    show: "{{ _zk_migration_is_last }}"
    left: "{{ hostvars.localhost._zk_migration_roll_left | default([]) }}"
    status_file: "{{ zk_migration_status_file | default(omit) }}"
    fail_if_unhealthy: "{{ zk_migration_fail_if_unhealthy | bool }}"
    choices:
      excused_brokers: "{{ zk_migration_excused_brokers }}"
      excused_topics: "{{ zk_migration_excused_topics }}"
      stopped_writers: "{{ zk_migration_stopped_writers }}"
      agents_acknowledged: "{{ zk_migration_agents_acknowledged | bool }}"
      max_session_timeout_ms: "{{ zk_migration_max_session_timeout_ms }}"
      seal: "{{ zk_migration_seal | bool }}"
      source_servers: "{{ zk_migration_source_servers }}"
      has_edit_tasks: "{{ hostvars[_zk_migration_probe].zk_migration_roll_edit_tasks | default('', true) != '' }}"
  register: _zk_migration
  run_once: true
  delegate_to: "{{ _zk_migration_probe }}"
