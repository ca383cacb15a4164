---
namespace: kafka_ops
name: zk_migration
version: 0.1.0
readme: README.md
authors:
  - The kafka_ops.zk_migration contributors
description: Moves a live Kafka cluster from a shared ZooKeeper ensemble to its own, with no downtime.
license:
  - GPL-3.0-or-later
tags:
  - infrastructure
  - kafka
  - zookeeper
  - migration
dependencies: {}
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/__pycache__"
  - Makefile
  - ansible.cfg
  - awx
  - collections
  - migrate.yml
  - molecule
  - pyproject.toml
  - tests
  - zk-migration-report.*
