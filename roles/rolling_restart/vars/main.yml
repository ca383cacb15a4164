---
# For the user's tasks: what phase 2 or a rollback gives this broker, or else what the user asked for.
kafka_roll_settings: "{{ _zk_migration.settings[inventory_hostname] | default(zk_migration_roll_settings) | default({}) }}"
