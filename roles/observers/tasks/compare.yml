---
- name: Compare each dest's copy of Kafka's subtree with the source's
  kafka_ops.zk_migration.zxid_check:
    source: "{{ _zk_migration.source_endpoints }}"
    dests: "{{ _zk_migration.dest_endpoints }}"
    chroot: "{{ _zk_migration.chroot }}"
    run_id: "{{ _zk_migration_run.id }}"
  run_once: true
