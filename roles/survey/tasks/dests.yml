---
- name: Survey the dests
  kafka_ops.zk_migration.migration_host_info:
    role: dest
    names: ["{{ inventory_hostname }}", "{{ ansible_host | default(inventory_hostname) }}"]
    install: "{{ _zk_migration_dest_install }}"
    fitness: "{{ ansible_run_tags | intersect(['preflight', 'phase1', 'phase2']) != [] }}"
    history: "{{ 'report' in ansible_run_tags }}"
    # The last survey of a run lets go of the lock.
    run_id: "{{ _zk_migration_run.id }}"
    release: "{{ _zk_migration_is_last }}"
  register: _zk_migration_dest_report
  ignore_unreachable: true
  failed_when: false
