---
- name: Make sure that no other run is at work
  kafka_ops.zk_migration.migration_lock:
    run: "{{ _zk_migration_run.id }}"
    state_dir: "{{ zk_migration_state_dir }}"
  register: _zk_migration_attempt
  ignore_unreachable: true
