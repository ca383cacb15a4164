---
- name: Wait for any guard to finish
  kafka_ops.zk_migration.migration_step: {call: cutover.watch}

- name: Stop guards and servers, unless the outcome is known
  kafka_ops.zk_migration.migration_step: {call: cutover.halt}

- name: Agree on the outcome
  kafka_ops.zk_migration.migration_step: {call: cutover.decide}

- name: Carry it out
  kafka_ops.zk_migration.migration_step: {call: cutover.carry_out}

- name: Wait until ZooKeeper serves
  kafka_ops.zk_migration.migration_step: {call: cutover.confirm}
