---
- name: Survey the dests
  ansible.builtin.import_tasks: dests.yml

- name: Put the reports together
  ansible.builtin.import_tasks: cluster.yml
