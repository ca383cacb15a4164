---
- name: Stop the rehearsal's voters, drop their data, and take the fence down
  kafka_ops.zk_migration.migration_step: {call: rehearsal.end}

- name: Join them to the source again, one at a time
  kafka_ops.zk_migration.migration_step: {call: rehearsal.rejoin}
  throttle: 1
