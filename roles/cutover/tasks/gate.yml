---
- name: Shorten the logs that a restart would replay, if they are long
  ansible.builtin.include_role: {name: kafka_ops.zk_migration.observers, tasks_from: refresh}
  when: _zk_migration.to_refresh != []

- name: Read the end of each dest's log
  kafka_ops.zk_migration.zk_txnlog_tail:
    data_dir: "{{ _zk_migration.dests[inventory_hostname].data_dir }}"
    data_log_dir: "{{ _zk_migration.dests[inventory_hostname].data_log_dir }}"
    count: 0
  register: _zk_migration_log

- name: Check that each dest has caught up, on disk and in every znode
  kafka_ops.zk_migration.zxid_check:
    source: "{{ _zk_migration.source_endpoints }}"
    dests: "{{ _zk_migration.dest_endpoints }}"
    chroot: "{{ _zk_migration.chroot }}"
    dest_ids: "{{ _zk_migration.dest_ids }}"
    mark: "{{ _zk_migration.source_zxid }}"
    logged: >-
      {{ dict(_zk_migration_dests
              | zip(_zk_migration_dests | map('extract', hostvars, ['_zk_migration_log', 'last_zxid']))) }}
    run_id: "{{ _zk_migration_run.id }}"
  run_once: true

- name: Make the first attempt
  ansible.builtin.import_tasks: attempt.yml
