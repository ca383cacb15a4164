"""What preflight refuses, on real servers, before anything changes. tests/unit/survey has each finding alone."""

import pytest
import scenario
import sites
from lab import in_parallel, software
from lab.places import as_hosts_see
from matrix.migration import spec
from sabotage import cut_off_from, reject


def refusal(lab):
    result = lab.playbook("--tags", "preflight")
    assert result.rc != 0
    assert scenario.changes(result.output) == 0
    assert not any(host.run("ls /var/lib/zk_migration", check=False).stdout for host in lab.dests + lab.brokers)
    return result.output


def run_with(host, version):
    jars = as_hosts_see(software.zookeeper_jars(version))
    host.run(f"""sed -i 's|-cp "[^"]*"|-cp "{jars}/*"|' /opt/zookeeper/bin/start""")


def test_it_reports_everything_at_once(lab):
    larger_znodes = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djute.maxbuffer=4000000")
    lab.reset(spec(source_version="3.9.6", dests=5, brokers=2, jvm_flags=larger_znodes))
    one, two, three, four, five = lab.dests
    run_with(one, "3.9.3")
    run_with(two, "3.6.4")
    three.run("sed -i 's/-Djute.maxbuffer=4000000/-Djute.maxbuffer=4M/' /etc/default/zookeeper")
    four.run(f"printf 'maxClientCnxns=2\\nmaxSessionTimeout=9000\\n' >> {four.config_path}")
    in_parallel(lambda dest: dest.run("systemctl restart zookeeper"), lab.dests[:4])
    lab.client.wait_until_serving(lab.dests)
    kerberos = "enableSasl=true learnerRequireSasl=true kerberos.servicePrincipal=zookeeper/_HOST"
    five.run(f"printf 'quorum.auth.%s\\n' {kerberos} >> {five.config_path}; echo sslQuorum=true >> {five.config_path}")
    five.run(
        "printf '#!/bin/sh\\necho no such module; exit 1\\n' > /usr/local/sbin/iptables; chmod +x /usr/local/sbin/*"
    )
    user = f"from lab.inside.probes import *; new_client(['{three.address}']).start(); time.sleep(300)"
    lab.client.run(f'systemd-run --unit=lab-user lab-python -c "{user}"')
    lab.client.put_znodes(lab.sources[0], {"/kafka/migration": "{}"})
    lab.brokers[1].run("sed -i 's/^cluster.id=.*/cluster.id=another/' /var/lib/kafka/meta.properties")
    reject(two, *((program, "OUTPUT -p tcp --dport 3888 -j REJECT") for program in ("iptables", "ip6tables")))
    reject(lab.brokers[0], *cut_off_from([four]))

    output = refusal(lab)

    for finding in (
        "dest1: It has ZooKeeper 3.9.3, which can lose data",
        "dest2: It has ZooKeeper 3.6.4, which is not known to be safe",
        "dest2: It cannot reach source1:3888",
        "dest3, dest4, dest5: It has ZooKeeper 3.8.6, which is older than the source's",
        "dest3: The source takes larger znodes than it does. Give its JVM -Djute.maxbuffer=4000000",
        "dest3: Its ZooKeeper has clients",
        "dest4: Its maxClientCnxns leaves no room",
        "dest4: It would cut the brokers' sessions to 9000 ms",
        "dest5: Its quorum uses Kerberos",
        "dest5: Its sslQuorum is not the source's",
        "dest5: The cutover needs iptables",
        "broker1: It cannot reach dest4:2181",
        "broker2: Its chroot or cluster id is another cluster's",
        "Kafka: It is migrating to KRaft",
    ):
        assert finding in output


def test_a_standalone_source(lab):
    lab.reset(spec(sources=1, brokers=1))
    assert "It is a standalone server" in refusal(lab)


def test_a_source_before_3_4_6(lab):
    lab.reset(spec(source_version="3.4.5", kafka_version="2.8.2", brokers=1))
    assert "It runs ZooKeeper 3.4.5, which no newer server can join" in refusal(lab)


def test_a_3_4_source_with_a_voter_that_the_brokers_do_not_name(lab):
    lab.reset(
        spec(source_version="3.4.14", brokers=1, broker_lines=("zookeeper.connect=source2:2181,source3:2181/kafka",))
    )
    assert "may have more than the brokers name" in scenario.refuse(
        lab, "preflight", inventory=lab.inventory_without_source
    )


def test_a_heap_and_a_disk_that_are_too_small_for_the_tree(lab):
    lab.reset(spec(brokers=1, source_lines=("4lw.commands.whitelist=*",)))
    fill = "with session(args[0]) as client: result = [client.create(f'/big{n}', b'x' * 10**6) for n in range(60)]"
    lab.client.python(fill, lab.sources[0].address)
    small_heap, small_disk, _ = lab.dests
    small_heap.run("sed -i 's/-Xmx512m/-Xmx64m/' /etc/default/zookeeper; systemctl restart zookeeper")
    small_disk.run("systemctl stop zookeeper; mount -t tmpfs -o size=200m small /var/lib/zookeeper")
    try:
        output = refusal(lab)
    finally:
        small_disk.run("umount /var/lib/zookeeper")

    assert "dest1: Its heap is too small" in output
    assert "dest2: Its data directories need 4" in output


@pytest.mark.parametrize("version", ["3.4.14", "3.8.6"])
def test_a_source_that_ignores_acls_is_found_with_no_login_to_it(lab, version):
    alone = {"inventory": lab.inventory_without_source}
    lab.reset(spec(source_version=version, kafka_version="2.8.2", brokers=1, source_lines=("skipACL=yes",)))

    assert "The source ignores ACLs" in scenario.refuse(lab, "preflight", **alone)

    scenario.succeed(lab, "preflight", *sites.variables(seal=False), **alone)


@pytest.fixture(scope="module")
def former_dead_ends(lab):
    """One preflight on a site that has them all. Each would cost data, or show only after brokers had moved."""
    lab.reset(spec(dests=5))
    one, two, three, four, five = lab.dests
    one.run(f"""
        mkdir /tmp/site-logs; ln -s /tmp/site-logs /srv/site-logs; echo dataLogDir=/srv/site-logs >> {one.config_path}
    """)
    reject(two, *((program, "INPUT -p tcp --dport 2888 -j REJECT") for program in ("iptables", "ip6tables")))
    three.write("/usr/local/sbin/systemd-run", "#!/bin/sh\necho Failed to connect to bus; exit 1\n", mode=0o755)
    sites.start_other_kafka(lab, four, "BindsTo=zookeeper.service")
    five.run("systemctl stop zookeeper; mount -t tmpfs small /var/lib/zookeeper/version-2")
    lab.client.create_topic("scratch", partitions=1, replicas=1)

    timer, hourly, pull = lab.brokers
    timer.write("/srv/site-converge", '#!/bin/sh\nexec /srv/site-inner "$@"\n', mode=0o755)
    timer.write("/srv/site-inner", "#!/bin/sh\npuppet agent --onetime\n", mode=0o755)
    timer.write("/etc/systemd/system/site-run.service", "[Service]\nExecStart=/srv/site-converge\n")
    timer.write(
        "/etc/systemd/system/site-run.timer", "[Timer]\nOnActiveSec=1h\n[Install]\nWantedBy=multi-user.target\n"
    )
    timer.run("systemctl enable --now site-run.timer")
    hourly.write("/etc/cron.hourly/site-run", "#!/bin/sh\nchef-client\n", mode=0o755)
    pull.write("/etc/cron.d/site-run", "*/30 * * * * root ansible-pull -U /srv/site.git\n")
    try:
        result = lab.playbook("--tags", "preflight")
    finally:
        one.run("rm -r /tmp/site-logs")
        five.run("umount /var/lib/zookeeper/version-2")
    return "\n".join(line for line in result.output.splitlines() if line.startswith("fatal:"))


@pytest.mark.parametrize(
    "finding",
    [
        "dest1: /srv/site-logs is in /tmp",
        "It cannot reach dest2:2888",
        "dest3: It cannot start the process that runs the cutover",
        "dest4: Stopping ZooKeeper here would stop Kafka",
        "dest5: /var/lib/zookeeper/version-2 is a mount point",
        "A restart would take 1 partition (scratch-0) offline",
        "broker1: Puppet is active",
        "broker2: Chef is active",
        "broker3: ansible-pull is active",
    ],
)
def test_preflight_refuses(former_dead_ends, finding):
    assert finding in former_dead_ends
