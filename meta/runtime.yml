---
requires_ansible: ">=2.17.0"
action_groups:
  all:
    - iptables_sever
    - kafka_rolling_restart
    - migration_step
    - zk_observer_config
    - zk_txnlog_tail
    - zxid_check
