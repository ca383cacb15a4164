---
- name: Verify
  vars:
    _zk_migration_goal: verify
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

    - name: Prove
      ansible.builtin.import_tasks: prove.yml
