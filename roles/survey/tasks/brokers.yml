---
- name: Survey the brokers
  kafka_ops.zk_migration.migration_host_info:
    role: broker
    install: "{{ _zk_migration_broker_install }}"
    reach: "{{ _zk_migration_dest_links if ansible_run_tags | intersect(['preflight', 'phase1', 'phase2']) else [] }}"
    connections_to: "{{ _zk_migration_dest_links | map(attribute='port') | list if 'cleanup' in ansible_run_tags else [] }}"
    history: "{{ 'report' in ansible_run_tags }}"
  register: _zk_migration_broker_report
  ignore_unreachable: true
  failed_when: false
