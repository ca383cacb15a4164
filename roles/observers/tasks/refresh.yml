---
- name: Have one dest at a time take a new snapshot, so that its restart replays no long log
  ansible.builtin.include_tasks: observer.yml
  loop: "{{ _zk_migration.to_refresh }}"
  loop_control:
    loop_var: _zk_migration_dest
  run_once: true

- name: Survey again
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}
