---
# For a checkout and for AWX. An installed collection runs as kafka_ops.zk_migration.migrate.
- name: Migrate
  ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
