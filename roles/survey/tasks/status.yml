---
- name: Show where things stand
  ansible.builtin.import_tasks: main.yml
  vars:
    _zk_migration_goal: status

- name: Pass the status on to AWX
  ansible.builtin.set_stats:
    data:
      kafka_zk_migration: "{{ _zk_migration.status }}"
    aggregate: false
  run_once: true
