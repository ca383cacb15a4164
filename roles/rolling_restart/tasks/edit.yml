---
# The user's tasks may take long, or change the cluster, so restart.yml checks again.
- name: Wait for leave to stop
  ansible.builtin.import_tasks: clear.yml

- name: Have the user's tasks edit the config
  vars:
    _zk_migration_roll_is_due: "{{ inventory_hostname not in _zk_migration_roll_cleared.clearance.adopted }}"
  block:
    - name: Back up the config
      kafka_ops.zk_migration.kafka_rolling_restart:
        step: prepare
      when: _zk_migration_roll_is_due

    - name: Run the edit tasks
      ansible.builtin.include_tasks: "{{ _zk_migration_roll_hooks.edit | first }}"
      when: _zk_migration_roll_is_due
  rescue:
    - name: Leave no config edited
      ansible.builtin.import_tasks: rescue.yml
