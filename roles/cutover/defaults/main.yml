---
zk_migration_cutover_attempts: 3
