---
- name: Learn the ports, and try them
  vars:
    _zk_migration_goal: ports
  block:
    - name: Survey
      ansible.builtin.import_tasks: cluster.yml

    - name: Try the ports
      ansible.builtin.import_tasks: ports.yml

- name: List what stands in the way
  ansible.builtin.import_tasks: cluster.yml
  vars:
    _zk_migration_goal: preflight
