---
- name: Try the ports
  ansible.builtin.import_role:
    name: kafka_ops.zk_migration.survey
    tasks_from: ports

- name: Clear the dests that are not observers
  ansible.builtin.include_tasks: observer.yml
  vars:
    _zk_migration_dest: "{{ inventory_hostname }}"
    _zk_migration_start: false
  when: inventory_hostname in _zk_migration.to_clear

- name: Join one dest at a time
  ansible.builtin.include_tasks: observer.yml
  loop: "{{ (_zk_migration.to_join + _zk_migration.to_time) | unique }}"
  loop_control:
    loop_var: _zk_migration_dest
  run_once: true

- name: Fit the undo to the restart that was timed
  when: _zk_migration.to_time != [] and not ansible_check_mode
  ansible.builtin.include_tasks: fit_undo.yml
