---
# Phases 1 and 2 have this too, for their own goal.
- name: See whether a rehearsal is due, and that no client uses the dests
  kafka_ops.zk_migration.migration_step: {call: rehearsal.decide, goal: "{{ _zk_migration_goal }}"}
  run_once: true
  register: _zk_migration

- name: Rehearse
  ansible.builtin.include_tasks: rehearse.yml
  when: _zk_migration.is_due
