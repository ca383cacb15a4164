---
# The playbook runs the verify role before this one.
- name: Drop the other tenants' znodes
  kafka_ops.zk_migration.zk_dest_cleanup:
    step: drop
    install: "{{ _zk_migration_dest_install }}"
    dest_ids: "{{ _zk_migration.dest_ids }}"
    chroot: "{{ _zk_migration.chroot }}"
    source: "{{ _zk_migration.source_endpoints | first | default(omit) }}"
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
