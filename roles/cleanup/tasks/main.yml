---
- name: Verify
  ansible.builtin.import_role:
    name: kafka_ops.zk_migration.verify

- name: Clean the dests
  ansible.builtin.include_tasks: dests.yml
  when: _zk_migration_is_dest
