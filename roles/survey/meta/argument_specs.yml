---
argument_specs:
  main:
    short_description: Tell where the migration stands, and refuse a step that is not safe
    description:
      - Every other role of the migration begins with this one, and takes these variables from it.
    options:
      zk_migration_dest_group:
        description: The group of the new ensemble's hosts. Give it with C(-e).
        type: str
        default: zk_dest
      zk_migration_broker_group:
        description: The group of the brokers. Give it with C(-e).
        type: str
        default: kafka_brokers
      zk_migration_source_group:
        description: The optional group of the old ensemble's hosts. They are never logged in to.
        type: str
        default: zk_source
      zk_migration_state_dir:
        description: Where a host keeps its journal and backups.
        type: path
        default: /var/lib/zk_migration
      zk_migration_dest_address:
        description: Where the source, the brokers and the other dests reach this host.
        type: str
      zk_migration_dest_config:
        description: The path of zoo.cfg.
        type: path
      zk_migration_dest_service:
        description: ZooKeeper's systemd unit or SysV script.
        type: str
      zk_migration_dest_start_command:
        description: A shell command that starts ZooKeeper and returns, in place of a service.
        type: str
      zk_migration_dest_stop_command:
        description: A shell command that stops ZooKeeper, in place of a service.
        type: str
      zk_migration_join_timeout:
        description: Seconds that a dest may take to load the source's tree and serve.
        type: int
        default: 180
      zk_migration_max_session_timeout_ms:
        description: The most to which the brokers' sessions may be lengthened so that an undo fits.
        type: int
        default: 60000
      zk_migration_agents_acknowledged:
        description: Go on although Puppet, Chef or Salt is active on a host.
        type: bool
        default: false
      zk_migration_stopped_writers:
        description: Ended sessions that wrote through the source, and whose clients have been dealt with.
        type: list
        elements: str
        default: []
      zk_migration_cutover_attempts:
        description: How often one run tries a cutover that undoes itself.
        type: int
        default: 3
      zk_migration_seal:
        description: Keep brokers from registering in the source's stale copy.
        type: bool
        default: true
      zk_migration_accept_late_writes:
        description: Let C(verify) pass although writes reached the source after the cut.
        type: bool
        default: false
      zk_migration_cleanup_paths:
        description: The only znodes that C(cleanup) drops. By default all beside the chroot, and none without one.
        type: list
        elements: str
        default: []
