---
# Restarts a Kafka cluster's brokers safely. See docs/rolling-restart.md. Phase 2 and rollback import this very file.
# Every play names its strategy: under any other, run_once and so "one at a time" would not hold.
- name: Plan the rolling restart
  # With localhost, it runs even if there is no such group, so as to say so and fail.
  hosts: "{{ zk_migration_broker_group | default('kafka_brokers') }}:localhost"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  roles: [kafka_ops.zk_migration.common]
  tasks:
    - name: Plan
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.rolling_restart, tasks_from: plan}

- name: Restart a batch of brokers
  hosts: "{{ hostvars.localhost._zk_migration_batches.hosts | default('!all') }}"
  serial: "{{ hostvars.localhost._zk_migration_batches.sizes | default(1) }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  roles: [kafka_ops.zk_migration.common]
  tasks:
    - name: Restart
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.rolling_restart}
