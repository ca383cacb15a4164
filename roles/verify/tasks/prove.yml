---
- name: Prove the seal, and look for writes that came after the cut
  kafka_ops.zk_migration.zk_source_verify:
    source: "{{ _zk_migration.source_endpoints }}"
    dests: "{{ _zk_migration.dest_endpoints }}"
    dest_ids: "{{ _zk_migration.dest_ids }}"
    chroot: "{{ _zk_migration.chroot }}"
    cut: "{{ _zk_migration.cut }}"
    seal: "{{ zk_migration_seal }}"
    accept_late_writes: "{{ zk_migration_accept_late_writes }}"
  run_once: true
  delegate_to: "{{ _zk_migration_probe }}"
  register: _zk_migration_proof
