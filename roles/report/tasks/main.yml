---
- name: Report
  vars:
    _zk_migration_goal: report
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

    - name: Prove, and report a failure too
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.verify, tasks_from: prove}
      when: _zk_migration.promoted
      ignore_errors: true  # noqa: ignore-errors

    - name: Write the report
      kafka_ops.zk_migration.migration_report:
        dests: "{{ _zk_migration_dests }}"
        brokers: "{{ groups[zk_migration_broker_group] }}"
        status: "{{ _zk_migration.status }}"
        proof: "{{ _zk_migration_proof }}"
        path: "{{ zk_migration_report_path }}"
      register: _zk_migration_report
      run_once: true

    - name: Pass it on to AWX, whose jobs keep no files
      ansible.builtin.set_stats:
        data:
          kafka_zk_migration_report: "{{ _zk_migration_report.report }}"
          kafka_zk_migration_report_html: "{{ _zk_migration_report.html }}"
        aggregate: false
      run_once: true
