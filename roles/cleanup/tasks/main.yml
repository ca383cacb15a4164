---
# The playbook runs the verify role before this one.
- name: Drop the other tenants' znodes
  kafka_ops.zk_migration.zk_dest_cleanup:
    step: drop
    install: "{{ _zk_migration_dest_install }}"
    dests: "{{ _zk_migration.dest_endpoints }}"
    broker_connections: "{{ _zk_migration.broker_connections }}"
    written_via_dest: "{{ _zk_migration.written_via_dest }}"
    dest_ids: "{{ _zk_migration.dest_ids }}"
    chroot: "{{ _zk_migration.chroot }}"
    source: "{{ _zk_migration.source_members | first | default(omit) }}"
    cut: "{{ _zk_migration.cut }}"
    paths: "{{ zk_migration_cleanup_paths }}"
    run_id: "{{ _zk_migration_run.id }}"
  run_once: true

- name: Journal the end, and say which files still hold that data
  kafka_ops.zk_migration.zk_dest_cleanup:
    step: finish
    install: "{{ _zk_migration_dest_install }}"
    run_id: "{{ _zk_migration_run.id }}"

- name: Take the fence down
  kafka_ops.zk_migration.iptables_sever:
    state: restored
    run_id: "{{ _zk_migration_run.id }}"
