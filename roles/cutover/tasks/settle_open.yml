---
# One dest in trouble must not keep the others from serving. The survey that follows reports it.
- name: Settle with the dests that answer
  ignore_unreachable: true
  ignore_errors: true  # noqa: ignore-errors
  module_defaults:
    kafka_ops.zk_migration.zk_cutover:
      install: "{{ _zk_migration_dest_install }}"
      run_id: "{{ _zk_migration_run.id }}"
  block:
    - name: Stop guards and servers, unless the outcome is known
      kafka_ops.zk_migration.zk_cutover:
        step: freeze
        reports: "{{ _zk_migration_attempts }}"
      register: _zk_migration_frozen

    - name: Agree on the outcome
      kafka_ops.zk_migration.zk_cutover:
        step: decide
        reports: "{{ _zk_migration_dests | map('extract', hostvars, '_zk_migration_frozen') | list }}"
        round: "{{ _zk_migration_frozen.round | default(omit, true) }}"
      register: _zk_migration_decided

    - name: Carry it out
      kafka_ops.zk_migration.zk_cutover:
        step: carry_out
        reports: "{{ _zk_migration_dests | map('extract', hostvars, '_zk_migration_decided') | list }}"

    - name: Wait until ZooKeeper serves
      kafka_ops.zk_migration.zk_cutover:
        step: confirm
      register: _zk_migration_attempt
