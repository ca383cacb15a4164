"""A name or a file is not taken for the server or the process behind it."""

import scenario
import sites

SOURCE_SERVERS = [{"id": number, "host": f"source{number}"} for number in (1, 2, 3)]


def files_and_process(host):
    return host.pid(), host.run(f"cat {host.config_path}; ls /var/lib/zookeeper").stdout


def test_t12_a_broker_is_judged_by_what_it_read_when_it_started(lab):
    broker, dests = lab.brokers[1], "dest1:2181,dest2:2181,dest3:2181"
    # With this, it is a dest that opens the broker's session.
    block = "OUTPUT -p tcp -d source1 --dport 2181 -j REJECT"
    broker.run(f"iptables -A {block}; ip6tables -A {block}")
    sites.set_connect(broker, f"{dests},source1:2181/kafka")
    broker.run("systemctl restart kafka")
    lab.client.wait_until_in_sync(lab.dests[0])
    broker.run("iptables -F; ip6tables -F")
    sites.set_connect(broker, f"{dests}/kafka")
    broker.run(f"touch --date=yesterday {broker.config_path}")

    assert "broker2: Its config has changed since it started" in scenario.refuse(lab, "phase3")

    before = scenario.pids(lab.brokers)
    scenario.succeed(lab, "phase2")
    assert scenario.restarted(lab.brokers, before) == [broker]

    broker.run(f"echo '# Managed by another tool' >> {broker.config_path}")
    scenario.succeed(lab, "phase3")
    scenario.assert_no_harm(lab)


def test_a_member_of_the_source_is_never_adopted(fresh):
    lab, member = fresh, fresh.sources[2]
    sites.restart_brokers_with(lab, ["source1:2181,source2:2181/kafka"] * 3)
    inventory = lab.inventory.with_name("inventory-with-a-member")
    inventory.write_text("[zk_dest]\ndest1\ndest2\nsource3\n[kafka_brokers]\nbroker[1:3]\n")
    before = files_and_process(member)

    result = lab.playbook("--tags", "phase1", inventory=inventory)

    assert files_and_process(member) == before
    assert result.rc != 0
    assert "source3: It is a member of" in result.output

    # Nor by the module alone, while it is stopped and knows no peer.
    member.run(f"systemctl stop zookeeper; sed -i '/^server/d' {member.config_path}")
    server = {"id": 41, "host": member.name}
    result = scenario.run_module(lab, member, "zk_observer_config", server=server, source_servers=SOURCE_SERVERS)
    assert "a server of the source" in result.output
    assert member.run("ls /var/lib/zookeeper").stdout.split() == ["myid", "version-2"]


def test_a_member_of_an_ensemble_whose_client_is_on_another_member_is_never_adopted(fresh):
    lab, idle = fresh, fresh.dests[2]
    sites.start_client(lab, "app", lab.dests[0])
    before = files_and_process(idle)

    server = {"id": 41, "host": idle.name}
    result = scenario.run_module(lab, idle, "zk_observer_config", server=server, source_servers=SOURCE_SERVERS)

    assert files_and_process(idle) == before
    assert "dest1:2181 has clients" in result.output


def test_a_dest_is_not_compared_with_itself(joined):
    result = scenario.run_module(
        joined, joined.dests[0], "zxid_check", source=["localhost"], dests=["dest1"], chroot="/kafka"
    )

    assert result.rc != 0
    assert "leads to a dest" in result.output


def test_a_server_whose_process_cannot_be_found_does_not_count_as_stopped(fresh):
    lab, dest, broker = fresh, fresh.dests[0], fresh.brokers[0]
    for host in (dest, broker):
        host.run(f"""
            ln -s /usr/bin/java /srv/site-jvm; sed -i 's|/usr/bin/java|/srv/site-jvm|' /opt/{host.service}/bin/start
            systemctl restart {host.service}
        """)
    lab.client.wait_until_serving([dest])
    lab.client.wait_until_in_sync(lab.sources[0])
    before = files_and_process(dest)

    result = lab.playbook("--tags", "phase1")

    assert files_and_process(dest) == before
    assert "dest1: Something answers on port 2181" in result.output
    assert "broker1: Something answers on port 9092" in result.output
