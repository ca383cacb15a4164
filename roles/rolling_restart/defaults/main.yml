---
zk_migration_roll_settings: {}
zk_migration_roll_soak: 0
zk_migration_roll_stop_timeout: 1800
zk_migration_roll_start_timeout: 1800
zk_migration_roll_stall_timeout: 1800

# The orders of phase 2 or of rollback; empty when the roll runs by itself.
_zk_migration_roll: {}

# As a default, so that an inventory can turn it off.
ansible_pipelining: true
