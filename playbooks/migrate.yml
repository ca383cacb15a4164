---
# Each tag runs its own plays. Every run begins with the first play and ends with the last.
- name: Check the request
  hosts: all:localhost
  tags: always
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: request}

- name: Preflight
  hosts: &dests_and_brokers
    - "{{ zk_migration_dest_group | default('zk_dest') }}"
    - "{{ zk_migration_broker_group | default('kafka_brokers') }}"
  tags: [never, preflight]
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Find all that stands in the way
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: preflight}

- name: Take the lock, and settle any open cutover
  hosts: "{{ zk_migration_dest_group | default('zk_dest') }}"
  tags: [never, phase1, phase2, phase3, rollback, cleanup]
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Take the lock
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, tasks_from: lock}
    - name: Settle
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.cutover, tasks_from: settle}

- name: "Phase 1: the dests join the source as observers"
  hosts: *dests_and_brokers
  tags: [never, phase1]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: phase1}
  tasks:
    - name: Join
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers}

- name: "Phase 2: the brokers move to the dests"
  hosts: *dests_and_brokers
  tags: [never, phase2]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: phase2}
  tasks:
    - name: Check that the dests are fit for the brokers
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers, tasks_from: ready}

- name: Restart the brokers onto the dests
  ansible.builtin.import_playbook: rolling_restart.yml
  tags: [never, phase2]
  vars: &roll
    _zk_migration_roll: "{{ _zk_migration.roll | combine({'run_id': _zk_migration_run.id}) }}"

- name: "Phase 3: the dests become an ensemble of their own"
  hosts: *dests_and_brokers
  tags: [never, phase3]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: phase3}
  tasks:
    - name: Cut over
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.cutover}

- name: Verify
  hosts: *dests_and_brokers
  tags: [never, verify]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: verify}
  tasks:
    - name: Verify
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.verify}

- name: Cleanup
  hosts: *dests_and_brokers
  tags: [never, cleanup]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: cleanup}
  tasks:
    - name: Clean up
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.cleanup}

- name: "Rollback: the brokers return to the source"
  hosts: *dests_and_brokers
  tags: [never, rollback]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: rollback}
  tasks:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

- name: Restart the brokers onto the source
  ansible.builtin.import_playbook: rolling_restart.yml
  tags: [never, rollback]
  vars: *roll

- name: "Rollback: the dests become what they were"
  hosts: *dests_and_brokers
  tags: [never, rollback]
  gather_facts: false
  any_errors_fatal: true
  vars: {_zk_migration_goal: restore}
  tasks:
    - name: Restore
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.observers, tasks_from: restore}

- name: Status
  hosts: *dests_and_brokers
  tags: [always, status]
  gather_facts: false
  any_errors_fatal: true
  vars:
    _zk_migration_goal: "{{ 'confirm' if 'phase3' in ansible_run_tags and not ansible_check_mode else 'status' }}"
    _zk_migration_is_last: true
  tasks:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}
