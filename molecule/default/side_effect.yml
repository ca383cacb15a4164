---
- name: Cut over
  ansible.builtin.import_playbook: run.yml
  vars:
    phases: [phase3, verify]
