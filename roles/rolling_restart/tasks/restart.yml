---
- name: Wait until the partitions can spare the batch
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: clear
    ahead: "{{ hostvars.localhost._zk_migration_roll_ahead | default(omit) }}"
  register: _zk_migration_roll_cleared
  delegate_to: "{{ _zk_migration_roll_probe }}"
  run_once: true

- name: Stop the batch
  block:
    - name: Edit the config and stop Kafka
      kafka_ops.zk_migration.kafka_rolling_restart:
        step: stop
        clearance: "{{ _zk_migration_roll_cleared.clearance }}"
  rescue:
    - name: Start whichever brokers did stop
      kafka_ops.zk_migration.kafka_rolling_restart:
        step: start
        clearance: "{{ _zk_migration_roll_cleared.clearance }}"

    - name: End the roll
      ansible.builtin.fail:
        msg: The batch could not be stopped, for the reason above. Mend that, and run again.
      run_once: true

- name: Start Kafka once it has shut down
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: start
    clearance: "{{ _zk_migration_roll_cleared.clearance }}"
  register: _zk_migration_roll_started

- name: Wait for the batch
  ansible.builtin.import_tasks: await.yml
