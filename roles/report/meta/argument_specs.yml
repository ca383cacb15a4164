---
argument_specs:
  main:
    short_description: Write the report, as JSON and as one HTML page
    description:
      - The playbook C(kafka_ops.zk_migration.migrate) runs it for the tag C(report).
      - It also takes the variables of the C(survey) role.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Run it, after the surveys that it needs
        ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
    options:
      zk_migration_report_path:
        description: Where to write on the controller, from the working directory. C(.json) and C(.html) are added.
        type: path
        default: zk-migration-report
