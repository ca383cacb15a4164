---
- name: Move the brokers onto observers
  ansible.builtin.import_playbook: run.yml
  vars:
    phases: [phase1, phase2]
