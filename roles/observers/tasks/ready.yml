---
- name: Check that the dests are fit for the brokers
  vars:
    _zk_migration_goal: phase2
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

    - name: Try the ports, if the first broker is to move
      ansible.builtin.include_role: {name: kafka_ops.zk_migration.survey, tasks_from: ports}
      when: _zk_migration.is_before_first_move

    - name: Compare the copies, if any broker is to move
      ansible.builtin.import_tasks: compare.yml
      when: _zk_migration.roll.hosts != [] and not _zk_migration.promoted
