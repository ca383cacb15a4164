---
- name: Join the source
  vars:
    _zk_migration_goal: phase1
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

    - name: Join the dests that need it
      ansible.builtin.include_tasks: join.yml
      when: _zk_migration.to_join + _zk_migration.to_time != []

    - name: Compare the copies
      ansible.builtin.import_tasks: compare.yml
      when: not _zk_migration.promoted and not (ansible_check_mode and _zk_migration.to_join != [])
