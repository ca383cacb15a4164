---
# Baseline: the published recipe, in the fewest plain tasks that can hold it.
- name: Cut over
  hosts: zk_dest:zk_source
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Open the connections before the window does
      ansible.builtin.ping:

    - name: Cut the source off
      ansible.builtin.command: "{{ cut }}"
      when: "'zk_dest' in group_names"
      changed_when: true

    - name: Read Kafka's last transaction
      ansible.builtin.shell:
        cmd: >-
          set -o pipefail;
          java -cp "{{ jars }}/*" org.apache.zookeeper.server.persistence.TxnLogToolkit --dump
          $(ls -t /var/lib/zookeeper/version-2/log.* | head -n 1) | grep -a /kafka/ | tail -n 1
        executable: /bin/bash
      register: last
      changed_when: false

    # A write in flight makes them differ. The baseline is spared the retry that this would cost it.
    - name: Compare it with the source's
      ansible.builtin.debug:
        msg: "{{ last.stdout == hostvars[groups.zk_source[0]].last.stdout }}"

    - name: Write the voter's config
      ansible.builtin.command: cp /root/voter.cfg /etc/zookeeper/zoo.cfg
      when: "'zk_dest' in group_names"
      changed_when: true

    - name: Restart
      ansible.builtin.systemd_service:
        name: zookeeper
        state: restarted
      when: "'zk_dest' in group_names"
