---
- name: Check the tags, groups and variables
  kafka_ops.zk_migration.migration_request:
    dest_group: "{{ zk_migration_dest_group }}"
    broker_group: "{{ zk_migration_broker_group }}"
    source_group: "{{ zk_migration_source_group }}"
  register: _zk_migration_run
  run_once: true
