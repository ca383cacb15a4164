---
- name: Survey the hosts
  kafka_ops.zk_migration.migration_host_info:
    names: ["{{ inventory_hostname }}", "{{ ansible_host | default(inventory_hostname) }}"]
    dest: "{{ _zk_migration_dest_install if _zk_migration_is_dest else omit }}"
    broker: "{{ _zk_migration_broker_install if _zk_migration_is_broker else omit }}"
    writers: "{{ _zk_migration_goal == 'phase3' or _zk_migration_is_last | default(false) }}"
    # The last survey of a run lets go of the lock.
    run_id: "{{ _zk_migration_run.id if _zk_migration_is_dest else omit }}"
    release: "{{ _zk_migration_is_last | default(false) }}"
  register: _zk_migration_host
  ignore_unreachable: true
  failed_when: false

- name: Put the reports together
  ansible.builtin.import_tasks: cluster.yml
