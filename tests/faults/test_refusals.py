"""What phase 3 must refuse. Each cause is then removed, and one more run completes the migration."""

import re

import pytest
import scenario
from lab import Spec, wait_until
from sabotage import cut_off_from, reject


def complete(lab, tags="phase3", *args):
    scenario.succeed(lab, tags, *args, inventory=lab.inventory_without_source)
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_a_broker_with_a_source_host_in_its_config(lab):
    broker = lab.brokers[1]
    broker.run(f"sed -i 's/^zookeeper.connect=/&source1:2181,/' {broker.config_path}")

    result = lab.playbook("--tags", "phase3")

    assert result.rc != 0
    assert "broker2: Its config names a source host. Run --tags phase2." in result.output
    assert "broker2: Something else has changed zookeeper.connect" in result.output
    complete(lab, "phase2,phase3")


@pytest.mark.parametrize("inventory", ["inventory", "inventory_without_source"])
def test_another_client_that_writes_through_the_source(lab, inventory):
    options = {"inventory": getattr(lab, inventory)}
    script = f"""
import time
from kazoo.client import KazooClient
client = KazooClient("{lab.sources[0].address}", timeout=4)
client.start()
client.create("/kafka/cruise-control")
open("/run/writer", "w").write(hex(client.client_id[0]))
time.sleep(300)
"""
    lab.client.write("/run/writer.py", script)
    lab.client.run("rm -f /run/writer; systemd-run --collect --unit=lab-writer lab-python /run/writer.py")
    session = lab.client.run("until [ -s /run/writer ]; do sleep 0.1; done; cat /run/writer").stdout

    refusal = scenario.refuse(lab, "phase3", **options)
    assert re.search(f"session {session}.*: It wrote /kafka/cruise-control through the source, and is still", refusal)

    lab.client.run("systemctl stop lab-writer")
    status = scenario.succeed(lab, "status", **options)
    assert session in status
    assert "readers cannot be seen" in status
    assert "zk_migration_stopped_writers" in scenario.refuse(lab, "phase3", **options)
    complete(lab, "phase3", "-e", f"zk_migration_stopped_writers={session}")


def test_a_writers_address_is_named_where_the_source_gives_it(standing_lab):
    lab = standing_lab
    lab.reset(Spec(brokers=1, source_lines=("4lw.commands.whitelist=srvr,cons",)))
    scenario.succeed(lab, "phase1")
    write = f"c = new_client(['{lab.sources[0].address}']); c.start(); c.create('/kafka/script'); time.sleep(300)"
    lab.client.run(f'systemd-run --collect lab-python -c "from lab.inside.probes import *; {write}"')
    wait_until(lambda: lab.client.znode(lab.dests[0], "/kafka/script"), "the write")

    assert f"from {lab.client.address}: It wrote /kafka/script" in scenario.succeed(lab, "status")


def test_a_dest_that_lags(lab):
    dest = lab.dests[1]
    reject(dest, *cut_off_from(lab.sources))

    assert "dest2" in scenario.refuse(lab, "phase3")

    reject(dest, *cut_off_from(lab.sources), verb="-D")
    lab.client.wait_until_serving([dest])
    scenario.wait_until_kafka_is_served(lab)
    lab.client.wait_until_in_sync(lab.dests[0])
    complete(lab)


def test_an_observer_that_keeps_no_log(lab):
    dest = lab.dests[2]

    def restart_with(edit):
        dest.run(f"sed -i '{edit}' /etc/default/zookeeper; systemctl restart zookeeper")
        lab.client.wait_until_serving([dest])

    restart_with('s/="/&-Dzookeeper.observer.syncEnabled=false /')
    assert "dest3: With observer.syncEnabled=false it keeps no log" in scenario.refuse(lab, "phase3")

    restart_with("s/-Dzookeeper.observer.syncEnabled=false //")
    complete(lab)


def test_config_management_until_it_is_acknowledged(lab):
    """The agents are stand-ins: processes and schedules that bear their names."""
    lab.dests[0].run("systemd-run --collect bash -c 'exec -a \"puppet agent\" sleep 300'")
    lab.brokers[0].run("systemd-run --collect bash -c 'exec -a /usr/bin/salt-minion sleep 300'")
    lab.brokers[1].write("/etc/cron.d/chef", "*/30 * * * * root /usr/bin/chef-client\n")
    try:
        refusal = scenario.refuse(lab, "phase3")
        for named in ("dest1: Puppet is active", "broker1: Salt is active", "broker2: Chef is active"):
            assert named in refusal
        complete(lab, "phase3", "-e", "zk_migration_agents_acknowledged=true")
    finally:
        lab.brokers[1].run("rm /etc/cron.d/chef")


def test_a_dest_whose_old_config_was_put_back(lab):
    dest = lab.dests[0]
    dest.run(f"cat /var/lib/zk_migration/dest/zoo.cfg.backup-* > {dest.config_path}")

    assert "dest1: Something else changed" in scenario.refuse(lab, "phase3")

    complete(lab, "phase1,phase3")


def test_dests_that_another_tool_has_promoted_are_left_alone(lab):
    ids = [dest.read("/var/lib/zookeeper/myid").strip() for dest in lab.dests]
    voters = "".join(f"server.{n}={dest.name}:2888:3888\n" for n, dest in zip(ids, lab.dests, strict=True))
    for dest in lab.dests:
        dest.run(f"sed -i '/^server[.]/d; /^peerType/d' {dest.config_path}; cat >> {dest.config_path}", stdin=voters)
        dest.run("systemctl restart zookeeper")
    lab.client.wait_until_serving(lab.dests)

    for tag in ("phase1", "rollback"):
        assert "Something else has made it a voter" in scenario.refuse(lab, tag)

    assert scenario.serving_form(lab) == "voters"


def test_a_second_run_while_one_is_at_work(lab):
    first = lab.start_playbook("--tags", "phase3")
    lab.dests[0].run("timeout 60 sh -c 'until [ -s /run/zk_migration/holder ]; do sleep 0.05; done'")

    second = lab.playbook("--tags", "rollback")

    assert second.rc != 0
    assert "Another run is at work: phase3 since" in second.output
    assert scenario.changes(second.output) == 0
    assert first.result().rc == 0, first.output
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_a_run_that_died_on_another_controller(lab):
    for dest in lab.dests:
        dest.write("/run/zk_migration/holder", "rollback since a moment ago, process 7 on an-awx-pod")
        dest.run("touch --date='-15 seconds' /run/zk_migration/holder")

    complete(lab)
