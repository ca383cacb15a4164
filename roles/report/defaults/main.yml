---
zk_migration_report_path: zk-migration-report
