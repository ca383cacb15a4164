---
- name: Try the ports that this host needs
  kafka_ops.zk_migration.port_check:
    ports: >-
      {{ (_zk_migration.links.dest if _zk_migration_is_dest else [])
         + (_zk_migration.links.broker if _zk_migration_is_broker else []) }}
  register: _zk_migration_ports
  ignore_unreachable: true
  # A preflight lists these with all other findings.
  ignore_errors: "{{ _zk_migration_goal == 'status' }}"
