---
zk_migration_cleanup_paths: []
