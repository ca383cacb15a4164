---
# meta/argument_specs.yml describes these, and those that are discovered unless they are set.
zk_migration_dest_group: zk_dest
zk_migration_broker_group: kafka_brokers
zk_migration_source_group: zk_source
zk_migration_state_dir: /var/lib/zk_migration
zk_migration_excused_brokers: []
zk_migration_excused_topics: []
zk_migration_stopped_writers: []
zk_migration_agents_acknowledged: false
zk_migration_max_session_timeout_ms: 60000
zk_migration_seal: true
zk_migration_source_servers: []
zk_migration_fail_if_unhealthy: false

ansible_pipelining: true
