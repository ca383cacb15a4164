---
- name: Wait until the partitions can spare the batch
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: clear
    ahead: "{{ hostvars.localhost._zk_migration_roll_ahead | default(omit) }}"
  register: _zk_migration_roll_cleared
  delegate_to: "{{ _zk_migration_roll_probe }}"
  run_once: true

- name: Restart the batch
  block:
    - name: Edit the config and stop Kafka
      kafka_ops.zk_migration.kafka_rolling_restart:
        step: stop
        clearance: "{{ _zk_migration_roll_cleared.clearance }}"

    - name: Start the batch
      ansible.builtin.import_tasks: start.yml
  rescue:
    - name: Start any broker that is left stopped
      kafka_ops.zk_migration.kafka_rolling_restart:
        step: revive

    - name: End the roll
      ansible.builtin.fail:
        msg: The roll has stopped, for the reason above. Mend that, and run again.
      run_once: true
