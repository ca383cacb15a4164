"""The source dies for good, and the dests go on from their own copies."""

import json
from types import SimpleNamespace

import scenario
import sites
from lab import Host, in_parallel, wait_until

LOST = ("-e", "zk_migration_source_is_lost=true")
FORGET_THE_SOURCE = """cp /etc/hosts /srv/site-hosts; grep -v source /srv/site-hosts > /etc/hosts"""


def lose_the_source(lab):
    in_parallel(Host.stop, lab.sources)
    wait_until(lambda: scenario.modes(lab) == [None] * 3, "the observers to stop serving")


def test_the_newest_copy_is_promoted_and_a_source_that_returns_is_sealed(lab, tmp_path):
    assert "Unset zk_migration_source_is_lost" in scenario.refuse(lab, "phase3", *LOST)
    # T2: these two could elect each other, and they have the higher ids.
    in_parallel(Host.stop, lab.dests[1:])
    lab.client.put_znodes(lab.dests[0], {"/kafka/only-on-dest1": "acknowledged"})
    lose_the_source(lab)
    lab.dests[2].start()
    assert "set zk_migration_source_is_lost=true" in scenario.refuse(lab, "phase3")

    output = scenario.succeed(lab, "phase3", *LOST)

    assert "dest1 has the newest copy" in output
    assert "Any write that the source took after that is missing" in output
    for dest in lab.dests:
        assert lab.client.znode(dest, "/kafka/only-on-dest1")["data"] == "acknowledged"
    scenario.wait_until_kafka_is_served(lab)
    lab.client.create_topic("after-the-loss")
    writes = lab.load.finish_dest_writer()
    assert writes.paths
    assert scenario.lost_writes(lab, SimpleNamespace(dest=writes)) == []
    assert lab.load.finish_messages() == []
    assert "the migration is complete" in scenario.succeed(lab, "cleanup")
    assert all("ZK_MIGRATION_FENCE" in scenario.firewall(dest) for dest in lab.dests)
    scenario.succeed(lab, "report", *sites.variables(report_path=f"{tmp_path}/report"))
    assert json.loads((tmp_path / "report.json").read_text())["status"]["healthy"]

    in_parallel(Host.start, lab.sources)
    lab.client.wait_until_serving(lab.sources)
    scenario.assert_fenced(lab)
    assert "source: It has returned" in scenario.succeed(lab, "status")
    scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)


def test_a_broker_that_knows_the_source_must_stop_though_its_names_have_left_dns(lab, request):
    broker = lab.brokers[0]
    lose_the_source(lab)
    sites.set_connect(broker, "dest1:2181,source1:2181/kafka")
    hosts = lab.dests + lab.brokers
    request.addfinalizer(lambda: in_parallel(lambda host: host.run("cat /srv/site-hosts > /etc/hosts"), hosts))
    in_parallel(lambda host: host.run(FORGET_THE_SOURCE), hosts)

    assert "broker1: Its config names a source host. Stop it" in scenario.refuse(lab, "phase3", *LOST)

    broker.run("systemctl kill --signal=KILL kafka; systemctl stop kafka")
    scenario.succeed(lab, "phase3", *LOST)
    assert scenario.wait_until_kafka_is_served(lab, lab.brokers[1:]) == "voters"


def test_a_source_that_is_lost_after_the_promotion_holds_nothing_up(promoted):
    lab = promoted
    in_parallel(Host.stop, lab.sources)
    assert "set zk_migration_source_is_lost=true" in scenario.refuse(lab, "verify")

    assert "nothing can be proved of it" in scenario.succeed(lab, "cleanup", *LOST)

    assert "the migration is complete" in scenario.succeed(lab, "status", "-e", "zk_migration_fail_if_unhealthy=true")
