---
- name: Check the request, if --skip-tags kept that from running
  ansible.builtin.include_tasks: request.yml
  when: _zk_migration_run is not defined
  run_once: true

- name: Make sure that no other run is at work
  kafka_ops.zk_migration.migration_lock:
    run: "{{ _zk_migration_run.id }}"
    state_dir: "{{ zk_migration_state_dir }}"
  register: _zk_migration_attempt
  ignore_unreachable: true
  # One dest in trouble must not keep the others from settling a cutover. The survey that follows reports it.
  failed_when: _zk_migration_attempt.is_held_by_another_run is defined
