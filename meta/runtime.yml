---
requires_ansible: ">=2.17.0"
action_groups:
  all:
    - kafka_roll_monitor
    - kafka_roll_request
    - kafka_rolling_restart
