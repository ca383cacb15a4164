---
_zk_migration_dests: "{{ groups[zk_migration_dest_group] }}"
_zk_migration_is_last: "{{ _zk_migration_goal | default('') == 'status' }}"

_zk_migration_dest_links: >-
  {{ _zk_migration_dests | map('extract', hostvars, '_zk_migration_dest_report')
     | selectattr('link', 'defined') | map(attribute='link') | list }}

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
  {{ groups[zk_migration_broker_group] | map('extract', hostvars)
     | selectattr('_zk_migration_broker_report.facts', 'defined')
     | map(attribute='inventory_hostname') | first | default(inventory_hostname) }}
