---
- name: Hand over to the next batch
  ansible.builtin.set_fact:
    _zk_migration_roll_ahead: "{{ _zk_migration_roll_back.ahead }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true
