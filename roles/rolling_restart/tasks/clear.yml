---
- name: Wait until the partitions can spare the batch
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: clear
    ahead: "{{ hostvars.localhost._zk_migration_roll_ahead | default(omit) }}"
  register: _zk_migration_roll_cleared
  delegate_to: "{{ _zk_migration_roll_probe }}"
  run_once: true
