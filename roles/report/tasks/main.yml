---
- name: Survey
  ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: survey}
  vars: {_zk_migration_goal: report}

- name: Read the dests' journals
  kafka_ops.zk_migration.migration_step: {call: report.read_journal, role: dest}

- name: Prove the migration again, and write the report
  kafka_ops.zk_migration.migration_step: {call: report.write}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
  register: _zk_migration

- name: Pass it on to AWX, whose jobs keep no files
  ansible.builtin.set_stats:
    data:
      kafka_zk_migration_report: "{{ _zk_migration.report }}"
      kafka_zk_migration_report_html: "{{ _zk_migration.html }}"
    aggregate: false
  run_once: true
