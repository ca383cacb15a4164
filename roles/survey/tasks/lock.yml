---
- name: Make sure that no other run is at work
  kafka_ops.zk_migration.migration_lock:
    run: "{{ _zk_migration_run.id }}"
  ignore_unreachable: true
