---
- name: Check that Kafka is still starting
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: watch
  register: _zk_migration_roll_started

- name: Wait again
  ansible.builtin.import_tasks: await.yml
