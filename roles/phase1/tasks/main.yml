---
- name: Check that nothing stands in the way
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.preflight}
  vars: {_zk_migration_goal: phase1}

- name: Stop the dests that are not observers, and move their old data aside
  kafka_ops.zk_migration.migration_step: {call: observer.clear}

- name: Join them to the source as observers, one at a time
  kafka_ops.zk_migration.migration_step: {call: observer.join}
  throttle: 1

- name: Restart any observer that needs other settings, one at a time
  kafka_ops.zk_migration.migration_step: {call: observer.reconfigure}
  throttle: 1

- name: Time one observer's restart, which an undone cutover would need
  kafka_ops.zk_migration.migration_step: {call: observer.measure_restart}

- name: Survey again
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: phase1}

- name: Lengthen the brokers' sessions if that restart needs it, one observer at a time
  kafka_ops.zk_migration.migration_step: {call: observer.reconfigure}
  throttle: 1

- name: Rehearse the cutover, unless one has passed with today's configs
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.rehearse, tasks_from: if_due}
  vars: {_zk_migration_goal: phase1}

- name: Compare each dest's copy of Kafka's subtree with the source's
  kafka_ops.zk_migration.migration_step: {call: observer.compare, goal: phase1}
  run_once: true
