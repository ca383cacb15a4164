---
- name: Check that nothing stands in the way
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: phase3}

- name: Have any dest with a long log take a new snapshot, one at a time
  kafka_ops.zk_migration.migration_step: {call: observer.refresh}
  throttle: 1

- name: Survey again
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: phase3}

- name: Check that each dest's log has caught up
  kafka_ops.zk_migration.migration_step: {call: observer.check_log}

- name: Compare each dest's copy of Kafka's subtree with the source's
  kafka_ops.zk_migration.migration_step: {call: observer.compare, goal: phase3}
  run_once: true

- name: With the source lost, bring every dest up to the newest copy
  ansible.builtin.include_tasks: without_source.yml
  when: _zk_migration.promotes_without_source

- name: Cut the dests off, and restart them as a quorum
  ansible.builtin.import_tasks: attempt.yml

- name: See whether that was undone
  kafka_ops.zk_migration.migration_step: {call: cutover.take_stock}
  run_once: true
  register: _zk_migration_cutover

- name: Try again after an undo
  ansible.builtin.include_tasks: attempt.yml
  loop: "{{ _zk_migration_cutover.retries }}"

- name: Put the fence back, if a reboot has taken it
  kafka_ops.zk_migration.migration_step: {call: cutover.restore_fence}

- name: Prove a write on the dest, and seal the source
  kafka_ops.zk_migration.migration_step: {call: cutover.seal}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
