"""Every version, security mode, layout and chroot at least once. docs/supported.md has this as a table."""

import json
import re

import scenario
from lab import configs, in_parallel, installer, security, wait_until
from lab.places import as_hosts_see
from matrix.migration import migrate, spec
from sites import variables


def acls_under(address, root):
    with session(address) as client:  # noqa: F821
        paths = [f"{root}/{name}" for name in ("brokers/topics", "cluster/id", "config/users", "controller_epoch")]
        return {path: [[e.perms, e.id.scheme, e.id.id] for e in client.get_acls(path)[0]] for path in paths}


def assert_acls_arrived(lab, scheme):
    on_source, on_dest = (
        lab.client.python(acls_under, h[0].address, lab.spec.chroot) for h in (lab.sources, lab.dests)
    )
    assert on_dest == on_source
    assert [entry[1] for entry in on_dest[f"{lab.spec.chroot}/config/users"]] == [scheme]


def assert_seal_turns_a_broker_away(lab):
    broker = lab.brokers[0]
    wait_until(lambda: not lab.client.registrations(lab.sources[0])["brokers"], "the stale registrations to end")
    broker.stop()
    broker.write(broker.config_path, broker.server.files[broker.config_path])
    broker.start()
    log = f"journalctl -u {broker.service} -n 300"
    wait_until(lambda: "NoAuth" in broker.run(log).stdout, "the broker's refusal")
    assert lab.client.registrations(lab.sources[0])["brokers"] == {}


def test_airbnbs_pair_from_tarballs_beside_a_second_cluster(lab):
    layouts = {"dest_layouts": ("tarball",), "broker_layouts": ("tarball",)}
    oldest = {"hosts_python": "3.8", "controller": ("3.10", "2.17.*")}
    lab.reset(spec(source_version="3.5.10", kafka_version="2.3.1", addressing="wildcard", **layouts, **oldest))
    # As Debian has a host's own name.
    lab.dests[0].run("hosts=$(grep -v 'dest1$' /etc/hosts); printf '%s\\n127.0.1.1 dest1\\n' \"$hosts\" > /etc/hosts")
    neighbour = lab.brokers[0].server
    settings = f"zookeeper.connect={configs.source_connect(lab.spec)}2\nbroker.id=1\nlog.dirs=/tmp/neighbour\n"
    lab.client.write("/tmp/neighbour.properties", settings + "zookeeper.session.timeout.ms=18000\n")
    jars = as_hosts_see(neighbour.jars)
    lab.client.run(
        f"systemd-run {neighbour.java} {' '.join(neighbour.flags)} -cp '{jars}/*' kafka.Kafka /tmp/neighbour.properties"
    )

    refusal = scenario.refuse(lab, "preflight")
    assert "Set zk_migration_dest_service, or zk_migration_dest_start_command" in refusal
    assert "Set zk_migration_broker_service, or zk_migration_broker_start_command" in refusal

    wait_until(lambda: lab.client.znode(lab.sources[0], "/kafka2/controller"), "the second cluster")
    registered = lab.client.znode(lab.sources[0], "/kafka2/brokers/ids/1")
    commands = {
        f"{host.role}_{verb}_command": installer.command(host.layout, verb)
        for host in (lab.dests[0], lab.brokers[0])
        for verb in ("start", "stop")
    }
    assert "lengthens sessions from 6 s" in migrate(lab, *variables(**commands))

    output = scenario.succeed(lab, "cleanup", *variables(**commands))
    assert "Dropped /kafka2" in output
    assert lab.client.znode(lab.dests[0], "/")["children"] == ["kafka", "zookeeper"]
    assert lab.client.znode(lab.sources[0], "/kafka2/brokers/ids/1") == registered
    assert lab.client.znode(lab.sources[0], "/kafka2/brokers/ids")["aversion"] == 0

    # The source's owner takes the advice.
    paths = re.findall(r"zkCli.sh -server source\d:2181 deleteall (\S+)", output)
    assert "/kafka/brokers/topics" in paths
    remove = "with session(args[0]) as client: result = [client.delete(path, recursive=True) for path in args[1]]"
    lab.client.python(remove, lab.sources[0].address, paths)
    assert "The seal holds" in scenario.succeed(lab, "verify", *variables(**commands))


def test_a_3_4_source_with_no_chroot_to_debians_package(lab):
    lab.reset(spec(source_version="3.4.14", kafka_version="2.8.2", chroot="", dest_layouts=("debian", "sysv")))
    alone = {"inventory": lab.inventory_without_source}

    migrate(lab, **alone)

    assert lab.dests[1].run("readlink /var/lib/zookeeper/myid").stdout == "/etc/zookeeper/conf/myid\n"
    assert "is Kafka's" in scenario.refuse(lab, "cleanup", *variables(cleanup_paths=["/tenant", "/brokers"]), **alone)
    assert "Would drop" not in scenario.succeed(lab, "cleanup", "--check", **alone)
    scenario.succeed(lab, "cleanup", *variables(cleanup_paths=["/tenant"]), **alone)
    assert lab.client.znode(lab.dests[0], "/tenant") is None
    assert lab.client.znode(lab.sources[0], "/tenant/data")["children"]
    lab.client.wait_until_in_sync(lab.dests[0], timeout=0)


def test_a_3_4_source_that_answers_only_srvr_on_other_ports(lab):
    ports = {"source_ports": (2281, 2988, 3988), "dest_ports": (2381, 2788, 3788)}
    source = {"source_version": "3.4.14", "source_ids": (4, 9, 16), "source_lines": ("4lw.commands.whitelist=srvr",)}
    lab.reset(spec(dest_version="3.9.6", addressing="wildcard", **ports, **source))
    alone = {"inventory": lab.inventory_without_source}

    def stated(*ids):
        return variables(source_servers=[f"server.{n}=source{i}:2988:3988" for i, n in enumerate(ids, start=1)])

    assert "zk_migration_source_servers" in scenario.refuse(lab, "preflight", **alone)
    assert "source1:2281 has the id 4" in scenario.refuse(lab, "preflight", *stated(9, 4, 16), **alone)
    scenario.succeed(lab, "preflight", *stated(4, 9, 16), **alone)

    # With its hosts in the inventory, it needs no variable.
    migrate(lab)


def test_tls_only_on_cp_ansibles_paths(lab):
    ports = {"source_ports": (2182, 2888, 3888), "dest_ports": (2182, 2888, 3888)}
    layouts = {"dest_layouts": ("confluent",), "broker_layouts": ("confluent",)}
    setup = {"security": ("tls", "quorum_tls"), "chroot": "/teams/a/kafka", "controller": ("3.12", "2.19.*")}
    lab.reset(spec(source_version="3.6.4", dest_version="3.9.6", **ports, **layouts, **setup))
    files = {f"tls_{name}_file": str(security.CERTIFICATES / f"{name}.pem") for name in ("ca", "cert", "key")}

    refusal = scenario.refuse(lab, "preflight")
    assert "has only a TLS port. Set zk_migration_tls_ca_file" in refusal
    assert "broker1, broker2, broker3: It reaches ZooKeeper over TLS" in refusal
    assert "zk_migration_tls_key_password is wrong" in scenario.refuse(lab, "preflight", *variables(**files))
    stranger = variables(tls_ca_file=files["tls_ca_file"])
    assert "wants a certificate that it trusts" in scenario.refuse(lab, "preflight", *stranger)

    output = migrate(lab, "-vvv", "--diff", *variables(**files, tls_key_password=security.PASSWORDS["key"]))

    assert (security.CERTIFICATES / "key.pem").read_text().splitlines()[1] not in output
    assert "clientPort=" not in lab.dests[0].read(lab.dests[0].config_path)
    assert_acls_arrived(lab, "x509")
    assert_seal_turns_a_broker_away(lab)


def test_sasl_to_kafkas_bundled_zookeeper_which_is_stopped(lab):
    lab.reset(spec(security=("sasl", "quorum_sasl"), dest_layouts=("bundled",)))
    login = {"sasl_user": "kafka", "sasl_password": security.PASSWORDS["kafka"]}
    lab.client.python(
        """
        from kazoo.security import make_digest_acl
        with session(args[0]) as client:
            result = client.create("/vault", b"theirs", acl=[make_digest_acl("other", "theirs", all=True)])
        """,
        lab.sources[0].address,
    )

    assert "keeps us out. Give us the brokers' identity" in scenario.refuse(lab, "preflight")
    wrong = variables(**login | {"sasl_password": "wrong"})
    assert "refuses our SASL login" in scenario.refuse(lab, "preflight", *wrong)

    migrate(lab, "-vvv", "--diff", *variables(**login))

    assert_acls_arrived(lab, "sasl")
    assert "Their ACLs keep us from dropping /vault" in scenario.refuse(lab, "cleanup", *variables(**login))
    as_super = variables(**login, digest=f"super:{security.PASSWORDS['super']}")
    output = scenario.succeed(lab, "cleanup", "-vvv", *as_super)
    assert "Dropped /vault" in output
    assert security.PASSWORDS["super"] not in output
    stored = "cat /var/lib/zk_migration/*/journal.jsonl; journalctl --output=cat"
    assert not any("-secret" in host.run(stored).stdout for host in lab.dests + lab.brokers)
    assert_seal_turns_a_broker_away(lab)


def test_five_voters_and_an_observer_on_ipv6_to_five_dests_with_untidy_files(lab):
    source = {"source_version": "3.9.6", "sources": 6, "source_observers": 1, "source_lines": ("reconfigEnabled=true",)}
    layouts = {"dest_layouts": ("linked",), "broker_layouts": ("linked",)}
    lab.reset(spec(dest_version="3.9.6", dests=5, addressing="ipv6", **source, **layouts))
    addresses = json.dumps({dest.name: dest.address6 for dest in lab.dests})

    migrate(lab, *variables(dest_address=f"{{{{ {addresses}[inventory_hostname] }}}}"))

    assert f"zookeeper.connect : [{lab.dests[0].address6}]:2181," in lab.brokers[0].read(lab.brokers[0].config_path)
    assert lab.dests[0].run("ls /var/lib/zookeeper/txnlog/version-2").stdout.startswith("log.")


def test_brokers_with_an_override_that_the_users_tasks_change(lab, tmp_path):
    lab.reset(spec(kafka_version="2.8.2", hosts_python="3.15"))
    override = f'ARGUMENTS="--override zookeeper.connect={configs.source_connect(lab.spec)}"'
    for broker in lab.brokers:
        broker.run(f"echo '{override}' >> /etc/default/kafka; systemctl restart kafka")
        lab.client.wait_until_in_sync(lab.sources[0])
    for dest in lab.dests:
        dest.run(f"echo datadir.autocreate=false >> {dest.config_path}")
    line = """ARGUMENTS="--override zookeeper.connect={{ kafka_roll_settings['zookeeper.connect'] }}\""""
    edit = {"ansible.builtin.lineinfile": {"path": "/etc/default/kafka", "regexp": "^ARGUMENTS", "line": line}}
    (tmp_path / "edit.yml").write_text(json.dumps([edit]))
    (tmp_path / "idle.yml").write_text(json.dumps([{"ansible.builtin.ping": {}}]))

    assert "It gets zookeeper.connect from --override" in scenario.refuse(lab, "preflight")
    idle = variables(roll_edit_tasks=str(tmp_path / "idle.yml"))
    assert "started again with the old --override" in scenario.refuse(lab, "phase1,phase2", *idle)
    lab.client.wait_until_in_sync(lab.sources[0])

    migrate(lab, *variables(roll_edit_tasks=str(tmp_path / "edit.yml")))

    assert all(in_parallel(lambda broker: "=dest1:2181" in broker.read("/etc/default/kafka"), lab.brokers))
