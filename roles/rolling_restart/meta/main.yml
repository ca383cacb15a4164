---
galaxy_info:
  author: kafka_ops.zk_migration contributors
  description: Restarts a Kafka cluster's brokers safely, several at a time.
  license: GPL-3.0-or-later
  min_ansible_version: "2.17"
dependencies: []
