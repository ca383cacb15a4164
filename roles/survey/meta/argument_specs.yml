---
argument_specs:
  main:
    short_description: Tell where the migration stands, and refuse a step that is not safe
    description:
      - Every other role of the migration begins with this one, and takes these variables from it.
    author: kafka_ops.zk_migration contributors
    examples: |
      - name: Show the status
        ansible.builtin.import_playbook: kafka_ops.zk_migration.migrate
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
        description: The optional group of the old ensemble's hosts. Their config is read, and nothing is changed.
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
