---
# dests.yml and brokers.yml have run before this. Their reports stand until a step changes something.
- name: Survey
  ansible.builtin.include_tasks: "{{ 'again.yml' if _zk_migration is defined and _zk_migration_run.id else 'cluster.yml' }}"
