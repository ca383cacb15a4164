---
- name: See any open attempt to its end
  ansible.builtin.include_tasks: watch.yml
  when: _zk_migration_is_open
