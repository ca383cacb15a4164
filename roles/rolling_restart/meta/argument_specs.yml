---
argument_specs:
  main:
    short_description: Restart one batch of a planned rolling restart
    description: Use it through the playbook C(kafka_ops.zk_migration.rolling_restart), which plans the batches.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Restart the brokers that lack a setting
        ansible.builtin.import_playbook: kafka_ops.zk_migration.rolling_restart
        vars:
          zk_migration_roll_settings: {num.io.threads: 16}
    options:
      zk_migration_broker_group:
        description: The inventory group of all the cluster's brokers. Set it as an extra variable.
        type: str
        default: kafka_brokers
      zk_migration_broker_config:
        description: The path of C(server.properties). Discovered by default.
        type: path
      zk_migration_broker_service:
        description: The systemd unit or SysV script that runs Kafka. Discovered by default.
        type: str
      zk_migration_broker_start_command:
        description: A shell command that starts Kafka and returns, in place of a service.
        type: str
      zk_migration_broker_stop_command:
        description: A shell command that stops Kafka, in place of a service.
        type: str
      zk_migration_state_dir:
        description: Where a host keeps its journal and backups.
        type: path
        default: /var/lib/zk_migration
      zk_migration_excused_brokers:
        description: Inventory names or ids of brokers that may be dead, unreachable or missing from the inventory.
        type: list
        elements: str
        default: []
      zk_migration_excused_topics:
        description: Topics, or partitions such as V(orders-7), that may become unavailable.
        type: list
        elements: str
        default: []
      zk_migration_roll_settings:
        description: The keys to set in C(server.properties). A null removes its key. Phase 2 and rollback ignore this.
        type: dict
        default: {}
      zk_migration_roll_max_parallel:
        description: The most brokers in one batch. By default 5% of the cluster, and at least one.
        type: int
      zk_migration_roll_max_brokers:
        description: The most brokers to restart in this run.
        type: int
      zk_migration_roll_soak:
        description: Seconds to wait after each batch but the last.
        type: int
        default: 0
      zk_migration_roll_stop_timeout:
        description: Seconds to wait for a shutdown. The broker is never killed.
        type: int
        default: 1800
      zk_migration_roll_start_timeout:
        description: Seconds to wait for a start to launch the JVM, and for that to register.
        type: int
        default: 1800
      zk_migration_roll_stall_timeout:
        description: Seconds to wait for partitions while none of them recovers.
        type: int
        default: 1800
      zk_migration_roll_before_tasks:
        description: A file of tasks to run on each broker before its restart.
        type: path
      zk_migration_roll_edit_tasks:
        description: A file of tasks that edit the config, in place of our edit.
        type: path
      zk_migration_roll_after_tasks:
        description: A file of tasks to run on each broker once it is back in its ISRs.
        type: path
