---
# Phases 1 and 2 and the rehearsal begin with this too, for their own goal.
- name: Survey the dests
  kafka_ops.zk_migration.migration_step: {call: survey.dest}
  register: _zk_migration

- name: Learn which ports the migration needs
  kafka_ops.zk_migration.migration_step: {call: survey.plan_ports, goal: "{{ _zk_migration_goal }}"}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"

- name: Listen on the ports that the new ensemble will use
  kafka_ops.zk_migration.migration_step: {call: survey.hold_ports}

- name: Try the ports
  kafka_ops.zk_migration.migration_step: {call: survey.try_ports}

- name: Stop listening
  kafka_ops.zk_migration.migration_step: {call: survey.release_ports}

- name: List all that stands in the way
  kafka_ops.zk_migration.migration_step: {call: survey.cluster, goal: "{{ _zk_migration_goal }}"}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
