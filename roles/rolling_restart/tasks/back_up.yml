---
- name: Back up the config
  kafka_ops.zk_migration.kafka_rolling_restart:
    step: prepare
