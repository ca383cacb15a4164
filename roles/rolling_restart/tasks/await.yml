---
- name: Wait until the batch is back in its ISRs
  kafka_ops.zk_migration.kafka_roll_monitor:
    step: back
    # The user's tasks may change the cluster, so the check must come after them.
    look_ahead: "{{ _zk_migration_roll_hooks.values() | flatten == [] }}"
    starts: "{{ dict(ansible_play_batch | zip(_zk_migration_roll_starts)) }}"
  vars:
    _zk_migration_roll_starts: "{{ ansible_play_batch | map('extract', hostvars, '_zk_migration_roll_started') }}"
  register: _zk_migration_roll_back
  delegate_to: "{{ _zk_migration_roll_probe }}"
  run_once: true

- name: Go on
  ansible.builtin.include_tasks: "{{ _zk_migration_roll_sequel }}"
  loop: "{{ _zk_migration_roll_sequels[_zk_migration_roll_back.outcome] }}"
  loop_control:
    loop_var: _zk_migration_roll_sequel
