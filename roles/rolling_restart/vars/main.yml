---
_zk_migration_roll_settings: >-
  {{ _zk_migration_roll.get('own_settings', {}).get(inventory_hostname)
     or _zk_migration_roll.get('settings', zk_migration_roll_settings) }}
# For the user's edit tasks.
kafka_roll_settings: "{{ _zk_migration_roll_settings }}"
_zk_migration_roll_is_revert: "{{ _zk_migration_roll.revert | default(false) }}"

_zk_migration_roll_probe: "{{ _zk_migration_roll_asked.probe_host | default(inventory_hostname) }}"
_zk_migration_roll_hooks: "{{ _zk_migration_roll_asked.hooks }}"
_zk_migration_roll_edit_steps: "{{ _zk_migration_roll_hooks.edit and ['edit.yml'] }}"
_zk_migration_roll_batches: "{{ [] if ansible_check_mode else _zk_migration_roll_plan.batches | default([]) }}"
_zk_migration_roll_departures: >-
  {{ _zk_migration_roll_back.departures | default(_zk_migration_roll_cleared.clearance.departures) }}

# What follows each outcome of the wait for a batch.
_zk_migration_roll_sequels:
  stopping: [start.yml]
  late: [watch.yml]
  done: "{{ _zk_migration_roll_hooks.after + ['next_batch.yml'] }}"
  over: "{{ _zk_migration_roll_hooks.after + ['finish.yml'] }}"
