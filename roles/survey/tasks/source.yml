---
- name: Read the source's config, if its hosts are in the inventory
  kafka_ops.zk_migration.migration_host_info:
    role: source
  loop: "{{ groups[zk_migration_source_group] | default([]) }}"
  delegate_to: "{{ item | default(inventory_hostname) }}"
  run_once: true
  register: _zk_migration_source_reports
  ignore_unreachable: true
  failed_when: false
