---
- name: End the workflow red
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Fail
      ansible.builtin.fail:
        msg: >-
          A step of the migration failed. Its job says why, and the status job says where things stand.
          Mend the cause, and launch the workflow again: a step that is done changes nothing.
