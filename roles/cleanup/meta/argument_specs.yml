---
argument_specs:
  main:
    short_description: Drop the other tenants' data from the dest, and take the fence down
    description:
      - The playbook C(kafka_ops.zk_migration.migrate) runs it for the tag C(cleanup).
      - It also takes the variables of the C(survey) role.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Run it, after the surveys that it needs
        ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
    options:
      zk_migration_cleanup_paths:
        description: The only znodes that C(cleanup) drops. Needed with no chroot, or while the dest has other clients.
        type: list
        elements: str
        default: []
