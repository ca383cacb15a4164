"""What is not ours comes to no harm: other clients, other units, other files."""

import re
import shlex
from types import SimpleNamespace

import pytest
import scenario
import sites
from lab import Host, Spec, in_parallel


@pytest.fixture(scope="module")
def site(standing_lab):
    """A whole migration on hosts that have more on them. Each test looks at one thing afterwards."""
    lab = standing_lab
    lab.reset(Spec())
    linked, unenabled, shared = lab.dests
    linked.run("""
        systemctl stop zookeeper; mkdir /srv/site-disk; cd /var/lib/zookeeper
        mv version-2 /srv/site-disk/zk; ln -s /srv/site-disk/zk version-2; systemctl start zookeeper
    """)
    unenabled.run("systemctl disable zookeeper; mkdir /var/lib/zookeeper/version-2.bak")
    for host in (lab.brokers[0], unenabled):
        for tie in ("Requires", "BindsTo"):
            sites.add_unit(host, tie, "/bin/sleep infinity", f"{tie}={host.service}.service")
    sites.start_other_kafka(lab, shared, "Requires=zookeeper.service", "After=zookeeper.service")
    kafka = sites.pid_of(shared, "kafka")
    lab.client.wait_until_serving(lab.dests)
    lab.load.start()
    scenario.succeed(lab, "phase1")
    observer_config = linked.read(linked.config_path)
    output = scenario.succeed(lab, "phase2,phase3,cleanup")
    scenario.assert_no_harm(lab)
    return SimpleNamespace(lab=lab, output=output, kafka=kafka, observer_config=observer_config)


@pytest.mark.parametrize("tie", ["Requires", "BindsTo"])
@pytest.mark.parametrize("host", ["broker1", "dest2"])
def test_a_unit_that_depends_on_a_server_runs_afterwards(site, host, tie):
    assert sites.pid_of(Host(host), tie)


def test_a_broker_that_requires_a_dests_unit_is_never_stopped(site):
    assert sites.pid_of(site.lab.dests[2], "kafka") == site.kafka


def test_data_behind_a_link_stays_on_its_disk(site):
    dest = site.lab.dests[0]
    assert dest.run("readlink /var/lib/zookeeper/version-2", check=False).stdout == "/srv/site-disk/zk\n"
    dest.run("ls /srv/site-disk/zk/snapshot.*; grep -rq old-app /srv/site-disk/zk.original-*")


def test_the_operators_own_copy_is_not_called_ours(site):
    assert "rm -r /var/lib/zk_migration/dest/before-cutover" in site.output
    assert "version-2.bak" not in site.output


def test_a_dest_starts_on_boot(site):
    site.lab.dests[1].run("systemctl is-enabled zookeeper")


def test_a_dest_purges_its_old_logs(site):
    dest = site.lab.dests[0]
    assert "autopurge.purgeInterval=1" in site.observer_config
    assert "autopurge.purgeInterval=1" in dest.read(dest.config_path)


def test_a_rollback_undoes_those_edits_too(fresh):
    lab, dest = fresh, fresh.dests[0]
    static = lab.dests[1]
    static.run("systemctl disable zookeeper; sed -i '/^.Install/,$d' /etc/systemd/system/zookeeper.service")
    static.run("systemctl daemon-reload")
    wanted = "test -L /etc/systemd/system/multi-user.target.wants/zookeeper.service"
    dest.run("""
        systemctl disable --now zookeeper; mkdir /srv/site-disk; cd /var/lib/zookeeper
        mv version-2 /srv/site-disk/zk; ln -s /srv/site-disk/zk version-2
        mv /etc/systemd/system/zookeeper.service /srv/site-disk; systemctl link /srv/site-disk/zookeeper.service
    """)
    look = f"cat {dest.config_path}; systemctl is-enabled zookeeper; cd /var/lib/zookeeper; ls -l version-2 version-2/"
    before = dest.run(look, check=False).stdout

    scenario.succeed(lab, "phase1")
    dest.run(wanted)
    static.run(wanted)
    scenario.succeed(lab, "rollback")

    static.run(f"! {wanted}")
    assert dest.run(look, check=False).stdout == before


def test_cleanup_keeps_what_the_dests_clients_use(standing_lab):
    lab = standing_lab
    scenario.start_moved(lab)
    lab.client.put_znodes(lab.sources[0], {"/read/config": "1", "/held": "", "/left-behind/data": ""})
    lab.client.put_znodes(lab.dests[0], {"/written/config": "1"})
    session = sites.start_client(lab, "app", lab.dests[1], "client.create('/held/lock', ephemeral=True)")
    scenario.succeed(lab, "phase3")

    def roots():
        return set(lab.client.znode(lab.dests[0], "/")["children"])

    before = roots()
    result = lab.playbook("--tags", "cleanup")

    assert roots() == before
    assert result.rc != 0
    assert f"{session} from {lab.client.address}" in result.output
    ready = shlex.split(re.search(r"^ *(-e '.*')$", result.output, re.MULTILINE)[1])
    assert "/left-behind" in ready[1]
    assert "/held" not in ready[1]

    assert "the migration is complete" in scenario.succeed(lab, "cleanup", "-e", "zk_migration_cleanup_paths=none")
    assert roots() == before

    output = scenario.succeed(lab, "cleanup", "-e", ready[1].replace('"/read"', '"/held"'))

    assert roots() == {"kafka", "zookeeper", "read", "held", "written"}
    assert f"Kept /held: session {session}" in output

    sites.stop_client(lab, "app")
    assert "Kept /written: a client has written" in scenario.succeed(lab, "cleanup")
    assert roots() == {"kafka", "zookeeper", "held", "written"}


def test_the_module_makes_a_voter_only_behind_a_whole_fence_and_for_good(joined):
    lab, dests = joined, Host("zk_dest")
    servers = [{"id": int(dest.read("/var/lib/zookeeper/myid")), "host": dest.name} for dest in lab.dests]
    sources = [{"id": source.number, "host": source.name} for source in lab.sources]
    promote = {"state": "participant", "dest_servers": servers}

    def sever(*hosts):
        assert scenario.run_module(lab, dests, "iptables_sever", source_hosts=hosts).rc == 0

    sever("source1", "source2", "source3")
    in_parallel(lambda dest: dest.run("iptables -F; ip6tables -F"), lab.dests)
    assert "Run iptables_sever first" in scenario.run_module(lab, dests, "zk_observer_config", **promote).output
    sever("source1")
    assert "Run iptables_sever first" in scenario.run_module(lab, dests, "zk_observer_config", **promote).output
    sever("source1", "source2", "source3")
    assert scenario.run_module(lab, dests, "zk_observer_config", **promote).rc == 0
    lab.client.wait_until_serving(lab.dests)

    for options in ({"server": servers[0], "source_servers": sources}, {"state": "original"}):
        assert "no way back" in scenario.run_module(lab, lab.dests[0], "zk_observer_config", **options).output
    assert scenario.serving_form(lab) == "voters"
