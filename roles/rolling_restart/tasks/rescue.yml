---
- name: Undo any edit that led to no restart, and start any broker that is left stopped
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: revive

- name: End the roll
  ansible.builtin.fail:
    msg: The roll has stopped, for the reason above. Mend that, and run again.
  run_once: true
