---
- name: Take the batch through its steps
  ansible.builtin.include_tasks: "{{ _zk_migration_roll_step }}"
  loop: "{{ _zk_migration_roll_hooks.before + _zk_migration_roll_edit_steps + ['restart.yml'] }}"
  loop_control:
    loop_var: _zk_migration_roll_step
