---
# The user's tasks may take long, or change the cluster, so restart.yml checks again.
- name: Wait until the partitions can spare the batch
  kafka_ops.zk_migration.migration_step: {call: roll.clear}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"

- name: Back up the config
  kafka_ops.zk_migration.migration_step: {call: roll.back_up}
  register: _zk_migration_backup

- name: Run the edit tasks
  ansible.builtin.include_tasks: "{{ _zk_migration.edit_tasks[0] }}"
  when: _zk_migration_backup.is_due
