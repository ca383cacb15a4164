---
zk_migration_join_timeout: 180
