---
# Restarts a Kafka cluster's brokers safely. See docs/rolling-restart.md.
# Phase 2 and rollback import this very file, with their orders in _zk_migration_roll.

- name: Plan the rolling restart
  # With no such group, run somewhere all the same, so as to say so and fail.
  hosts: "{{ _zk_migration_roll_group if (groups | default({})).get(_zk_migration_roll_group) else 'localhost' }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  vars:
    _zk_migration_roll_group: "{{ zk_migration_broker_group | default('kafka_brokers') }}"
  module_defaults: &options
    kafka_ops.zk_migration.kafka_rolling_restart:
      config: "{{ zk_migration_broker_config | default(omit) }}"
      service: "{{ zk_migration_broker_service | default(omit) }}"
      start_command: "{{ zk_migration_broker_start_command | default(omit) }}"
      stop_command: "{{ zk_migration_broker_stop_command | default(omit) }}"
      state_dir: "{{ zk_migration_state_dir | default(omit) }}"
      settings: "{{ _zk_migration_roll_settings }}"
      revert: "{{ _zk_migration_roll_is_revert }}"
      edited_by_others: "{{ zk_migration_roll_edit_tasks | default('', true) != '' }}"
      stop_timeout: "{{ zk_migration_roll_stop_timeout }}"
      start_timeout: "{{ zk_migration_roll_start_timeout }}"
    kafka_ops.zk_migration.kafka_roll_monitor:
      state_dir: "{{ hostvars[_zk_migration_roll_probe].zk_migration_state_dir | default(omit) }}"
      run_id: "{{ _zk_migration_roll.run_id | default(omit) }}"
      plan_id: "{{ _zk_migration_roll_plan.plan_id | default(omit) }}"
      batch: "{{ ansible_play_batch }}"
      soak: "{{ zk_migration_roll_soak }}"
      stop_timeout: "{{ zk_migration_roll_stop_timeout }}"
      start_timeout: "{{ zk_migration_roll_start_timeout }}"
      stall_timeout: "{{ zk_migration_roll_stall_timeout }}"
  tasks:
    - name: Plan
      ansible.builtin.import_role:
        name: kafka_ops.zk_migration.rolling_restart
        tasks_from: plan
        # Validation is tagged "always". The modules check the same values.
        rolespec_validate: false

- name: Restart a batch of brokers
  hosts: "{{ hostvars.localhost._zk_migration_roll_order.hosts | default([]) or '!all' }}"
  serial: "{{ hostvars.localhost._zk_migration_roll_order.sizes | default([]) or 1 }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  module_defaults: *options
  tasks:
    - name: Restart
      ansible.builtin.import_role:
        name: kafka_ops.zk_migration.rolling_restart
        rolespec_validate: false
