---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the lab, then its load
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, lab, "{{ item }}"]
        chdir: "{{ playbook_dir }}/../../tests"
      loop: [up, start-load]
      changed_when: true
