---
- name: Run phases as a user types them
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run ansible-playbook
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, ansible, playbook, -i, .lab/inventory, migrate.yml, --tags, "{{ item }}"]
        chdir: "{{ playbook_dir }}/../.."
      loop: "{{ phases }}"
      changed_when: true
