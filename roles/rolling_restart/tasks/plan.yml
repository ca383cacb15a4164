---
- name: Inspect the brokers
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: inspect
  register: _zk_migration_roll_inspected
  # The plan reports every host's trouble at once, unless the host is excused.
  failed_when: false
  ignore_unreachable: true
  any_errors_fatal: false

- name: Gather what is asked for
  kafka_ops.zk_migration.kafka_roll_request:
    group: "{{ zk_migration_broker_group | default('kafka_brokers') }}"
    registered_as: _zk_migration_roll_inspected
    hosts: "{{ _zk_migration_roll.hosts | default(omit) }}"
    has_settings: "{{ _zk_migration_roll_settings | length > 0 }}"
    probe_host: "{{ _zk_migration_roll.probe_host | default(omit) }}"
    zookeeper: "{{ _zk_migration_roll.zookeeper | default(omit) }}"
    excused_brokers: "{{ zk_migration_excused_brokers | default(omit) }}"
    excused_topics: "{{ zk_migration_excused_topics | default(omit) }}"
    max_parallel: "{{ zk_migration_roll_max_parallel | default(omit) }}"
    max_brokers: "{{ zk_migration_roll_max_brokers | default(omit) }}"
    through_servers: "{{ _zk_migration_roll.through_servers | default(omit) }}"
    before_tasks: "{{ zk_migration_roll_before_tasks | default(omit) }}"
    edit_tasks: "{{ zk_migration_roll_edit_tasks | default(omit) }}"
    after_tasks: "{{ zk_migration_roll_after_tasks | default(omit) }}"
  register: _zk_migration_roll_asked
  run_once: true

- name: Plan the batches
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: plan
    request: "{{ _zk_migration_roll_asked.request }}"
    zookeeper: "{{ _zk_migration_roll_asked.zookeeper }}"
  when: _zk_migration_roll_asked.is_needed
  register: _zk_migration_roll_plan
  delegate_to: "{{ _zk_migration_roll_probe }}"
  run_once: true

- name: Hand the batches to the next play
  ansible.builtin.set_fact:
    _zk_migration_roll_order:
      hosts: "{{ _zk_migration_roll_batches | flatten }}"
      sizes: "{{ _zk_migration_roll_batches | map('length') | list }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true
