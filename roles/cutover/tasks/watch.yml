---
- name: Wait for any guard to finish
  kafka_ops.zk_migration.zk_cutover:
    step: watch
    install: "{{ _zk_migration_dest_install }}"
    run_id: "{{ _zk_migration_run.id }}"
  register: _zk_migration_attempt
  ignore_unreachable: true
  ignore_errors: true

- name: Settle what the guards left open
  ansible.builtin.include_tasks: settle_open.yml
  when: _zk_migration_is_open
