---
- name: Start Kafka once it has shut down
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: start
    departure: "{{ _zk_migration_roll_departures[inventory_hostname] | default(omit) }}"
  register: _zk_migration_roll_started

- name: Wait for the batch
  ansible.builtin.import_tasks: await.yml
