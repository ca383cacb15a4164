---
# The playbook may be imported again in this run, under a tag that is not selected.
- name: Put the plan away
  ansible.builtin.set_fact:
    _zk_migration_batches: {}
  delegate_to: localhost
  delegate_facts: true
  run_once: true

- name: End the roll
  ansible.builtin.meta: end_play
