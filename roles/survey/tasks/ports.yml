---
- name: Try the ports that a dest needs
  ignore_unreachable: true
  # A preflight lists these with all other findings.
  ignore_errors: "{{ _zk_migration_goal == 'ports' }}"  # noqa: ignore-errors
  block:
    - name: Listen on the ports that the new ensemble will use
      kafka_ops.zk_migration.port_check:
        step: hold
        address: "{{ _zk_migration.dests[inventory_hostname].address }}"
        own_ports: "{{ _zk_migration.dests[inventory_hostname].idle_ports }}"
        source_hosts: "{{ _zk_migration.source_hosts }}"
      register: _zk_migration_held_ports
      when: inventory_hostname in _zk_migration.dests

    - name: Try the ports
      kafka_ops.zk_migration.port_check:
        ports: "{{ _zk_migration.links }}"
      register: _zk_migration_ports
  always:
    - name: Stop listening
      kafka_ops.zk_migration.port_check:
        step: release
