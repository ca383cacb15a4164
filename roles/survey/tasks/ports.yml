---
- name: Try the ports that a dest needs
  kafka_ops.zk_migration.port_check:
    ports: "{{ _zk_migration.links }}"
  register: _zk_migration_ports
  ignore_unreachable: true
  # A preflight lists these with all other findings.
  ignore_errors: "{{ _zk_migration_goal == 'ports' }}"
