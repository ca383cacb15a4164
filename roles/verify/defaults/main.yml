---
zk_migration_accept_late_writes: false
