---
argument_specs:
  # Not "main", for which Ansible would add a task on every host of every play. Each step applies this to the variables
  # of its own task, with Ansible's validator, and takes the defaults from here.
  variables:
    short_description: The variables of the migration and of the rolling restart
    description: Use them with the playbooks C(kafka_ops.zk_migration.migrate) and C(kafka_ops.zk_migration.rolling_restart).
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Restart the brokers that lack a setting
        ansible.builtin.import_playbook: kafka_ops.zk_migration.rolling_restart
        vars:
          zk_migration_roll_settings: {num.io.threads: 16}
    options:
      zk_migration_dest_group:
        description: The group of the new ensemble's hosts. Give it with C(-e), or in the C(vars) of C(import_playbook).
        type: str
        default: zk_dest
      zk_migration_broker_group:
        description: The group of the brokers. Give it with C(-e), or in the C(vars) of C(import_playbook).
        type: str
        default: kafka_brokers
      zk_migration_source_group:
        description: The optional group of the old ensemble's hosts. Their config is read, and nothing is changed.
        type: str
        default: zk_source
      zk_migration_state_dir:
        description: Where a host keeps its journal and backups.
        type: str
        default: /var/lib/zk_migration
      zk_migration_dest_address:
        description: Where the source, the brokers and the other dests reach this host.
        type: str
      zk_migration_dest_config:
        description: The path of zoo.cfg.
        type: str
      zk_migration_dest_service:
        description: ZooKeeper's systemd unit or SysV script.
        type: str
      zk_migration_dest_start_command:
        description: A shell command that starts ZooKeeper and returns, in place of a service.
        type: str
      zk_migration_dest_stop_command:
        description: A shell command that stops ZooKeeper, in place of a service.
        type: str
      zk_migration_max_session_timeout_ms:
        description: The most to which the brokers' sessions may be lengthened so that an undo fits.
        type: int
        default: 60000
      zk_migration_agents_acknowledged:
        description: Go on although an agent such as Puppet is active on a host.
        type: bool
        default: false
      zk_migration_stopped_writers:
        description: Sessions that wrote through the source, and whose clients have been dealt with.
        type: list
        elements: str
        default: []
      zk_migration_seal:
        description: Keep brokers from registering in the source's stale copy.
        type: bool
        default: true
      zk_migration_source_servers:
        description: The C(server.N) lines of a 3.4 source that can be neither asked nor read.
        type: list
        elements: str
        default: []
      zk_migration_status_file:
        description: A file on the controller to which each run writes its status, as JSON.
        type: path
      zk_migration_fail_if_unhealthy:
        description: Fail if any finding stands in the way of a later step.
        type: bool
        default: false
      zk_migration_tls_ca_file:
        description: A PEM file on the controller with the servers' authorities. It turns TLS on for our probes.
        type: path
      zk_migration_tls_cert_file:
        description: A PEM file on the controller with the certificate that our probes show.
        type: path
      zk_migration_tls_key_file:
        description: A PEM file on the controller with that certificate's key, unless its own file has it.
        type: path
      zk_migration_tls_key_password:
        description: The password of that key.
        type: str
      zk_migration_tls_check_names:
        description: Whether a server's certificate must name it.
        type: bool
        default: true
      zk_migration_sasl_user:
        description: The user with which our probes log in, by DIGEST-MD5. Give the brokers' own.
        type: str
      zk_migration_sasl_password:
        description: The password of that user.
        type: str
      zk_migration_digest:
        description: A C(user:password) for ZooKeeper's digest scheme.
        type: str
      zk_migration_join_timeout:
        description: Seconds that a dest may take to load the source's tree and serve.
        type: int
        default: 180
      zk_migration_cutover_attempts:
        description: How often one run tries a cutover that undoes itself.
        type: int
        default: 3
      zk_migration_source_is_lost:
        description: Let C(phase3), C(verify) and C(cleanup) go on without a source that will not return.
        type: bool
        default: false
      zk_migration_accept_late_writes:
        description: Let C(verify) pass although writes reached the source after the cut.
        type: bool
        default: false
      zk_migration_cleanup_paths:
        description: The only znodes that C(cleanup) drops. Needed with no chroot, or while the dest has other clients.
        type: list
        elements: str
        default: []
      zk_migration_report_path:
        description: Where to write on the controller, from the working directory. C(.json) and C(.html) are added.
        type: path
        default: zk-migration-report
      zk_migration_broker_config:
        description: The path of C(server.properties). Discovered by default.
        type: str
      zk_migration_broker_service:
        description: The systemd unit or SysV script that runs Kafka. Discovered by default.
        type: str
      zk_migration_broker_start_command:
        description: A shell command that starts Kafka and returns, in place of a service.
        type: str
      zk_migration_broker_stop_command:
        description: A shell command that stops Kafka, in place of a service.
        type: str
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
