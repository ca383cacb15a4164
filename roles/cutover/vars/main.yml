---
_zk_migration_attempts: "{{ _zk_migration_dests | map('extract', hostvars, '_zk_migration_attempt') | list }}"
_zk_migration_outcomes: "{{ _zk_migration_attempts | map(attribute='outcome', default='') | list }}"
_zk_migration_is_open: "{{ _zk_migration_attempts | map(attribute='open', default=false) is any }}"
