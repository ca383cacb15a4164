---
- name: Make a key for this attempt
  ansible.builtin.set_fact:
    _zk_migration_key: "{{ lookup('ansible.builtin.password', '/dev/null', length=40) }}"
    _zk_migration_tries: "{{ _zk_migration_tries | default(0) | int + 1 }}"
    _zk_migration_is_stale: "{{ _zk_migration_tries is defined or now().timestamp() - _zk_migration_dest_report.received > 10 }}"
  run_once: true
  no_log: true

- name: Survey again, unless that was done a moment ago
  ansible.builtin.include_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}
  when: _zk_migration_is_stale

- name: Arm the guards, which run the window
  kafka_ops.zk_migration.zk_cutover:
    step: arm
    install: "{{ _zk_migration_dest_install }}"
    order: "{{ _zk_migration.order }}"
    key: "{{ _zk_migration_key }}"
    forks: "{{ ansible_forks }}"
    run_id: "{{ _zk_migration_run.id }}"
  register: _zk_migration_attempt
  ignore_unreachable: true

- name: See the attempt to its end
  ansible.builtin.import_tasks: settle.yml

- name: Try again after an undo
  ansible.builtin.include_tasks: attempt.yml
  when:
    - "'undone' in _zk_migration_outcomes and not ansible_check_mode"
    - _zk_migration_tries | int < zk_migration_cutover_attempts | int
