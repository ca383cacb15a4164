---
- name: Cut over
  vars:
    _zk_migration_goal: phase3
  block:
    - name: Survey
      ansible.builtin.import_role: {name: kafka_ops.zk_migration.survey, rolespec_validate: false}

    - name: Cut over, unless that is done
      ansible.builtin.include_tasks: gate.yml
      when: not _zk_migration.promoted

    - name: Put the fence back, if a reboot has taken it
      kafka_ops.zk_migration.iptables_sever:
        source_hosts: "{{ _zk_migration.order.source_hosts }}"
        source_ports: "{{ _zk_migration.order.source_ports }}"
        own_ports: "{{ _zk_migration.dests[inventory_hostname].own_ports }}"
        run_id: "{{ _zk_migration_run.id }}"
      when: _zk_migration.promoted and not _zk_migration.cleaned and inventory_hostname in _zk_migration.dests
      ignore_unreachable: true

    - name: Prove a write on the dest, and seal the source
      kafka_ops.zk_migration.zk_source_seal:
        source: "{{ _zk_migration.source_endpoints }}"
        dests: "{{ _zk_migration.dest_endpoints }}"
        dest_ids: "{{ _zk_migration.dest_ids }}"
        chroot: "{{ _zk_migration.chroot }}"
        seal: "{{ zk_migration_seal }}"
        state_dir: "{{ hostvars[_zk_migration_probe].zk_migration_state_dir | default(omit) }}"
      when: _zk_migration.promoted or 'promoted' in _zk_migration_outcomes
      run_once: true
      delegate_to: "{{ _zk_migration_probe }}"
