---
argument_specs:
  main:
    short_description: Cut the observers off, and restart them as an ensemble of their own
    description:
      - The playbook C(kafka_ops.zk_migration.migrate) runs it for the tag C(phase3).
      - It also takes the variables of the C(survey) role.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Run it, after the surveys that it needs
        ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
    options:
      zk_migration_cutover_attempts:
        description: How often one run tries a cutover that undoes itself.
        type: int
        default: 3
