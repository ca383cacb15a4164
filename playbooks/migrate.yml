---
# Each tag has a role of its name. Every run begins with a survey, and ends with the status.
# Every play names its strategy: under any other, run_once and so "one at a time" would not hold.
- name: Check the request
  hosts: all:localhost
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check the tags, groups and variables
      kafka_ops.zk_migration.migration_step: {call: run.check_request}
      run_once: true
      # The inventory's first host may be anything, such as a switch.
      vars: {ansible_connection: local}
      tags: always

- name: Survey the dests
  hosts: &dests "{{ zk_migration_dest_group | default('zk_dest') }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Make sure that no other run is at work
      kafka_ops.zk_migration.migration_step: {call: run.take_lock}
      register: _zk_migration
      tags: &changing [never, phase1, rehearse, phase2, phase3, rollback, cleanup]

    - name: End any rehearsal that was interrupted
      ansible.builtin.include_role: {name: kafka_ops.zk_migration.rehearse, tasks_from: end, apply: {tags: always}}
      when: _zk_migration.has_open_rehearsal
      tags: *changing

    - name: Settle any open cutover
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.common, tasks_from: settle}
      tags: *changing

    - name: Survey the dests
      kafka_ops.zk_migration.migration_step: {call: survey.dest}
      register: _zk_migration
      tags: always

    - name: Read the source's config, if its hosts are in the inventory
      kafka_ops.zk_migration.migration_step: {call: survey.source}
      loop: "{{ _zk_migration.source_hosts }}"
      delegate_to: "{{ item | default(inventory_hostname) }}"
      run_once: true
      tags: [never, preflight, phase1]

- name: Survey the brokers
  hosts: &brokers "{{ zk_migration_broker_group | default('kafka_brokers') }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  roles: [kafka_ops.zk_migration.common]
  tasks:
    - name: Survey the brokers
      kafka_ops.zk_migration.migration_step: {call: survey.broker}
      tags: always

    - name: Read the brokers' journals
      kafka_ops.zk_migration.migration_step: {call: report.read_journal, role: broker}
      tags: [never, report]

- name: Before the brokers move
  hosts: *dests
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  roles:
    - kafka_ops.zk_migration.common
    - {role: kafka_ops.zk_migration.preflight, tags: [never, preflight], _zk_migration_goal: preflight}
    - {role: kafka_ops.zk_migration.phase1, tags: [never, phase1]}
    - {role: kafka_ops.zk_migration.rehearse, tags: [never, rehearse]}
    - {role: kafka_ops.zk_migration.phase2, tags: [never, phase2]}
    - {role: kafka_ops.zk_migration.rollback, tags: [never, rollback]}

- name: Restart the brokers onto the dests, or back onto the source
  ansible.builtin.import_playbook: rolling_restart.yml
  tags: [never, phase2, rollback]

- name: Survey the brokers again
  hosts: *brokers
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  roles: [kafka_ops.zk_migration.common]
  tasks:
    - name: Survey the brokers
      kafka_ops.zk_migration.migration_step: {call: survey.broker}
      tags: [never, phase2, rollback]

- name: Finish
  hosts: *dests
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  pre_tasks:
    - name: Make the dests what they were
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.rollback, tasks_from: restore}
      tags: [never, rollback]
  roles:
    - kafka_ops.zk_migration.common
    - {role: kafka_ops.zk_migration.phase3, tags: [never, phase3]}
    - {role: kafka_ops.zk_migration.verify, tags: [never, verify, cleanup]}
    - {role: kafka_ops.zk_migration.cleanup, tags: [never, cleanup]}
    - {role: kafka_ops.zk_migration.report, tags: [never, report]}
    - {role: kafka_ops.zk_migration.status, tags: [always, status]}
