---
- name: Make the dests what they were
  vars:
    _zk_migration_goal: restore
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

    - name: Restore the dests
      ansible.builtin.include_tasks: original.yml
      when: inventory_hostname in _zk_migration.to_restore
