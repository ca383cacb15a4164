---
argument_specs:
  main:
    short_description: Prove that the source is sealed, and took no late write
    description:
      - The playbook C(kafka_ops.zk_migration.migrate) runs it for the tags C(verify) and C(cleanup).
      - It also takes the variables of the C(survey) role.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Run it, after the surveys that it needs
        ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
    options:
      zk_migration_accept_late_writes:
        description: Let C(verify) pass although writes reached the source after the cut.
        type: bool
        default: false
