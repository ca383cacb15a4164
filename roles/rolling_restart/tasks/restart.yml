---
- name: Restart the batch
  block:
    - name: Wait for leave to stop
      ansible.builtin.import_tasks: clear.yml

    - name: Edit the config and stop Kafka
      kafka_ops.zk_migration.kafka_rolling_restart:
        step: stop
        clearance: "{{ _zk_migration_roll_cleared.clearance }}"

    - name: Start the batch
      ansible.builtin.import_tasks: start.yml
  rescue:
    - name: Leave no broker half restarted
      ansible.builtin.import_tasks: rescue.yml
