---
# Each tag runs its own tasks. Every run begins with a survey, and ends with the status.
# Every play names its strategy: under any other, run_once and so "one at a time" would not hold.
- name: Check the request
  hosts: all:localhost
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: request}
      tags: always

- name: Survey the dests
  hosts: &dests "{{ zk_migration_dest_group | default('zk_dest') }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the lock
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: lock}
      tags: &changing [never, phase1, phase2, phase3, rollback, cleanup]
    - name: Settle any open cutover
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.cutover, tasks_from: settle}
      tags: *changing
    - name: Survey the dests
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: dests}
      tags: always
    - name: Read the source's config
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: source}
      tags: [never, preflight, phase1]

- name: Survey the brokers
  hosts: &brokers "{{ zk_migration_broker_group | default('kafka_brokers') }}"
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Survey the brokers
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: brokers}
      tags: always

- name: Before the brokers move
  hosts: *dests
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: "Preflight: find all that stands in the way"
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: preflight}
      tags: [never, preflight]
    - name: "Phase 1: the dests join the source as observers"
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers, rolespec_validate: false}
      tags: [never, phase1]
    - name: "Phase 2: the dests must be fit for the brokers"
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers, tasks_from: ready}
      tags: [never, phase2]
    - name: "Rollback: there must be a way back"
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers, tasks_from: reversible}
      tags: [never, rollback]

- name: Restart the brokers onto the dests, or back onto the source
  ansible.builtin.import_playbook: rolling_restart.yml
  tags: [never, phase2, rollback]
  vars:
    _zk_migration_roll: >-
      {{ hostvars[groups[zk_migration_dest_group | default('zk_dest')][0]]._zk_migration.roll
         | combine({'run_id': _zk_migration_run.id}) }}

- name: Survey the brokers again
  hosts: *brokers
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Survey the brokers
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: brokers}
      tags: [never, phase2, rollback]

- name: Finish
  hosts: *dests
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: "Phase 3: the dests become an ensemble of their own"
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.cutover, rolespec_validate: false}
      tags: [never, phase3]
    - name: Verify
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.verify, rolespec_validate: false}
      tags: [never, verify, cleanup]
    - name: Clean up
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.cleanup, rolespec_validate: false}
      tags: [never, cleanup]
    - name: "Rollback: the dests become what they were"
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers, tasks_from: restore}
      tags: [never, rollback]
    - name: Report
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.report, rolespec_validate: false}
      tags: [never, report]
    - name: Status
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: status}
      tags: [always, status]
