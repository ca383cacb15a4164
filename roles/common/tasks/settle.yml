---
- name: Look for a cutover that is still open
  kafka_ops.zk_migration.migration_step: {call: cutover.take_stock}
  run_once: true
  register: _zk_migration_cutover

- name: See it to its end
  ansible.builtin.include_tasks: settle_open.yml
  when: _zk_migration_cutover.is_open
