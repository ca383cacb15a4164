---
- name: Wait until the partitions can spare the batch
  kafka_ops.zk_migration.migration_step: {call: roll.clear}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"

- name: Edit the config and stop Kafka
  kafka_ops.zk_migration.migration_step: {call: roll.stop}

# Two tasks, so that a slow shutdown holds no fork while a prompt one waits for its start.
- name: Start Kafka once it has shut down
  kafka_ops.zk_migration.migration_step: {call: roll.start}

- name: Start any broker that was slow to shut down
  kafka_ops.zk_migration.migration_step: {call: roll.start_slow}

- name: Wait until the batch is back in its ISRs
  kafka_ops.zk_migration.migration_step: {call: roll.await_batch}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"

- name: Watch any broker that is slow to register
  kafka_ops.zk_migration.migration_step: {call: roll.watch}

- name: Wait until those are back too
  kafka_ops.zk_migration.migration_step: {call: roll.await_late}
  run_once: true
  delegate_to: "{{ _zk_migration.probe }}"
