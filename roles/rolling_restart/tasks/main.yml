---
- name: Begin the batch
  kafka_ops.zk_migration.migration_step: {call: roll.begin_batch}
  run_once: true
  register: _zk_migration

- name: Restart it
  block:
    # The user's tasks, edit.yml if one of those edits, restart.yml, and end.yml after the last batch.
    - name: Take it through its steps
      ansible.builtin.include_tasks: "{{ _zk_migration_task_file }}"
      loop: "{{ _zk_migration.task_files }}"
      loop_control:
        loop_var: _zk_migration_task_file
  rescue:
    - name: Undo any edit that led to no restart, and start any broker that is left stopped
      kafka_ops.zk_migration.migration_step: {call: roll.rescue}

    - name: End the roll
      kafka_ops.zk_migration.migration_step: {call: roll.give_up}
      run_once: true
