---
# The playbook runs the verify role before this one.
- name: Drop the other tenants' znodes
  kafka_ops.zk_migration.migration_step: {call: cleanup.drop}
  run_once: true

- name: Take the fence down unless the source is lost, and say which files still hold that data
  kafka_ops.zk_migration.migration_step: {call: cleanup.finish}
