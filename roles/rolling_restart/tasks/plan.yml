---
- name: Inspect the brokers
  kafka_ops.zk_migration.migration_step: {call: roll.inspect}

- name: Gather what is asked for
  kafka_ops.zk_migration.migration_step: {call: roll.request}
  run_once: true
  register: _zk_migration

- name: Plan the batches
  kafka_ops.zk_migration.migration_step: {call: roll.plan}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
  register: _zk_migration

- name: Hand the batches to the next play
  ansible.builtin.set_fact:
    _zk_migration_batches: "{{ _zk_migration.batches }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true
