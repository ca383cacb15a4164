---
- name: Survey again
  ansible.builtin.import_role:
    name: kafka_ops.zk_migration.survey
    rolespec_validate: false

- name: Lengthen the sessions, one dest at a time
  ansible.builtin.include_tasks: observer.yml
  loop: "{{ _zk_migration.to_join }}"
  loop_control:
    loop_var: _zk_migration_dest
  run_once: true
