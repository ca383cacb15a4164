---
- name: Survey the dests
  kafka_ops.zk_migration.migration_host_info:
    role: dest
    names: ["{{ inventory_hostname }}", "{{ ansible_host | default(inventory_hostname) }}"]
    install: "{{ _zk_migration_dest_install }}"
    writers: "{{ 'phase3' in ansible_run_tags or not _zk_migration_run.id or _zk_migration_is_last }}"
    fitness: "{{ ansible_run_tags | intersect(['preflight', 'phase1']) != [] }}"
    history: "{{ 'report' in ansible_run_tags }}"
    # The last survey of a run lets go of the lock.
    run_id: "{{ _zk_migration_run.id }}"
    release: "{{ _zk_migration_is_last }}"
  register: _zk_migration_dest_report
  ignore_unreachable: true
  failed_when: false
