---
requires_ansible: ">=2.17.0"
action_groups:
  all:
    - iptables_sever
    - kafka_roll_monitor
    - kafka_roll_request
    - kafka_rolling_restart
    - migration_host_info
    - migration_lock
    - migration_report
    - migration_request
    - migration_survey
    - port_check
    - zk_cutover
    - zk_dest_cleanup
    - zk_observer_config
    - zk_source_seal
    - zk_source_verify
    - zk_txnlog_tail
    - zxid_check
