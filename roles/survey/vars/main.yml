---
_zk_migration_dests: "{{ groups[zk_migration_dest_group] }}"
_zk_migration_is_dest: "{{ zk_migration_dest_group in group_names }}"
_zk_migration_is_broker: "{{ zk_migration_broker_group in group_names }}"

_zk_migration_dest_install:
  state_dir: "{{ zk_migration_state_dir }}"
  address: "{{ zk_migration_dest_address | default(none) }}"
  config: "{{ zk_migration_dest_config | default(none) }}"
  service: "{{ zk_migration_dest_service | default(none) }}"
  start_command: "{{ zk_migration_dest_start_command | default(none) }}"
  stop_command: "{{ zk_migration_dest_stop_command | default(none) }}"

_zk_migration_broker_install:
  state_dir: "{{ zk_migration_state_dir }}"
  config: "{{ zk_migration_broker_config | default(none) }}"
  service: "{{ zk_migration_broker_service | default(none) }}"
  start_command: "{{ zk_migration_broker_start_command | default(none) }}"
  stop_command: "{{ zk_migration_broker_stop_command | default(none) }}"

# A broker's host reaches both ensembles at every stage.
_zk_migration_probe: >-
  {{ groups[zk_migration_broker_group] | map('extract', hostvars, '_zk_migration_host')
     | selectattr('broker', 'defined') | map(attribute='name') | first | default(inventory_hostname) }}
