---
# The benchmark's baseline: cp-ansible's rule for a rolling restart, and nothing else of cp-ansible.
- name: Restart the brokers one by one, with a fixed wait
  hosts: kafka_brokers
  serial: 1
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Repoint the broker
      ansible.builtin.lineinfile:
        path: /etc/kafka/server.properties
        regexp: ^zookeeper\.connect=
        line: zookeeper.connect={{ connect }}

    - name: Restart it
      ansible.builtin.systemd_service:
        name: kafka
        state: restarted

    - name: Wait 20 s
      ansible.builtin.wait_for:
        timeout: 20

    - name: Wait until no partition is under-replicated
      ansible.builtin.command: >-
        java -cp "{{ jars }}/*" kafka.admin.TopicCommand
        --bootstrap-server {{ inventory_hostname }}:9092 --describe --under-replicated-partitions
      register: described
      until: described.rc == 0 and described.stdout == ""
      retries: 15
      delay: 5
      changed_when: false
