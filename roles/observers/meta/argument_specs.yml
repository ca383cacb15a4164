---
argument_specs:
  main:
    short_description: Join the dests to the source as observers, or restore them
    description:
      - The playbook C(kafka_ops.zk_migration.migrate) runs it for the tags C(phase1), C(phase2) and C(rollback).
      - It also takes the variables of the C(survey) role.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Run it, after the surveys that it needs
        ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
    options:
      zk_migration_join_timeout:
        description: Seconds that a dest may take to load the source's tree and serve.
        type: int
        default: 180
