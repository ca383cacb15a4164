---
- name: Put the fence back, in case a reboot took it
  kafka_ops.zk_migration.iptables_sever:
    source_hosts: "{{ _zk_migration.order.source_hosts }}"
    source_ports: "{{ _zk_migration.order.source_ports }}"
    own_ports: "{{ _zk_migration.dests[inventory_hostname].own_ports }}"
    run_id: "{{ _zk_migration_run.id }}"
  when: not _zk_migration.cleaned
  ignore_unreachable: true
