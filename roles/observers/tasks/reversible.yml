---
- name: Check that there is a way back
  vars:
    _zk_migration_goal: rollback
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}
