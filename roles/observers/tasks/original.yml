---
# All stop before any starts: a server of the old ensemble would call on an observer under the source's ids.
- name: Restore the dests
  module_defaults:
    kafka_ops.zk_migration.zk_observer_config:
      state_dir: "{{ zk_migration_state_dir }}"
      config: "{{ zk_migration_dest_config | default(omit) }}"
      service: "{{ zk_migration_dest_service | default(omit) }}"
      start_command: "{{ zk_migration_dest_start_command | default(omit) }}"
      stop_command: "{{ zk_migration_dest_stop_command | default(omit) }}"
      timeout: "{{ zk_migration_join_timeout }}"
      run_id: "{{ _zk_migration_run.id }}"
  block:
    - name: Stop the observer, and put config and data back
      kafka_ops.zk_migration.zk_observer_config:
        state: original
        start: false

    - name: Start the server if it was found running
      kafka_ops.zk_migration.zk_observer_config:
        state: original
