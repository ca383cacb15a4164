---
- name: Show where things stand
  ansible.builtin.import_tasks: main.yml
  vars:
    _zk_migration_goal: "{{ 'confirm' if 'phase3' in ansible_run_tags and not ansible_check_mode else 'status' }}"

- name: Pass the status on to AWX
  ansible.builtin.set_stats:
    data:
      kafka_zk_migration: "{{ _zk_migration.status }}"
    aggregate: false
  run_once: true
