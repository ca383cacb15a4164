---
- name: Survey
  ansible.builtin.import_role:
    name: kafka_ops.zk_migration.survey
    rolespec_validate: false

- name: Check the way and the copies, if any broker is to move
  when: _zk_migration.roll.hosts != [] and not _zk_migration.promoted
  block:
    - name: Try the ports
      ansible.builtin.import_role:
        name: kafka_ops.zk_migration.survey
        tasks_from: ports

    - name: Compare the copies
      ansible.builtin.import_tasks: compare.yml
