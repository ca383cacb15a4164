---
- name: Check that the dests are an ensemble, and that the brokers use it
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: verify}

- name: Prove the seal, and look for writes that came after the cut
  kafka_ops.zk_migration.migration_step: {call: cutover.verify}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
