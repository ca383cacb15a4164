"""After phase 3, under the load that has run since the start. The later tests break things, in this order."""

import json

import scenario
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store
from lab import Host, in_parallel, software, wait_until
from lab.engine import docker
from servers.toolkit import parse_toolkit, run_toolkit, summarize


def test_the_dests_are_an_ensemble_and_no_broker_was_bounced(lab, notes):
    scenario.assert_migrated(lab)
    scenario.wait_until_kafka_is_served(lab)
    assert json.loads(json.dumps(lab.client.registrations(lab.dests[0]))) == notes["registrations"]


def test_the_source_has_the_same_files_and_processes(lab, look, notes):
    assert look(lab.sources) == notes["source"]


def test_the_fence_is_ahead_of_the_users_rules_and_leaves_them_alone(lab, on, notes):
    scenario.assert_fenced(lab)
    rules = scenario.firewall(lab.dests[0]).splitlines()
    assert [rule for rule in rules if "ZK_MIGRATION_FENCE" not in rule] == notes["firewall"].splitlines()
    assert on(lab.dests[0]).addr(lab.sources[0].address).port(22).is_reachable


def test_running_every_phase_again_changes_nothing_and_rollback_is_refused(lab, look):
    promoted = look(lab.servers)
    assert scenario.changes(scenario.succeed(lab, "phase1,phase2,phase3")) == 0
    assert "there is no way back" in scenario.refuse(lab, "rollback")
    assert look(lab.servers) == promoted


def test_the_report_has_the_proof_and_names_backups_that_exist(lab, on, tmp_path):
    scenario.succeed(lab, "report", "-e", f"zk_migration_report_path={tmp_path}/report")

    report = json.loads((tmp_path / "report.json").read_text())
    assert report["proof"]["holds"]
    assert report["dests"]["dest1"]["attempts"][-1]["mark"] in (tmp_path / "report.html").read_text()
    for host, history in ((lab.dests[0], report["dests"]["dest1"]), (lab.brokers[0], report["brokers"]["broker1"])):
        newest = next(change for change in reversed(history["changes"]) if change["backups"])
        assert on(host).file(newest["backups"][0]).exists


def test_nothing_was_lost_and_the_tenant_kept_its_session(lab):
    report = scenario.assert_no_harm(lab)
    assert report.consumed >= report.acknowledged > 1000


def test_the_log_reader_agrees_with_the_toolkit_on_the_labs_logs(lab, tmp_path):
    docker("cp", f"{lab.dests[0].container}:/var/lib/zk_migration/dest/before-cutover/version-2", tmp_path)
    logs = sorted((tmp_path / "version-2").glob("log.*"), key=lambda log: int(log.suffix[1:], 16))
    jars = software.zookeeper_jars(lab.spec.dest_version)

    expected = [transaction for log in logs for transaction in parse_toolkit(run_toolkit(jars, log))]

    assert len(expected) > 100
    assert summarize(Store(str(tmp_path)).tail(len(expected) + 1)) == expected


def test_a_server_starts_from_the_copy_made_before_the_cutover(lab):
    dest = lab.dests[0]
    config = "dataDir=/tmp/restored\nclientPort=2182\ntickTime=2000\nadmin.enableServer=false\n"
    dest.write("/tmp/restored.cfg", config)
    dest.run("""
        cp -a /var/lib/zk_migration/dest/before-cutover /tmp/restored
        systemd-run --unit=restored /opt/zookeeper/bin/start /tmp/restored.cfg
    """)
    read = "with session(*args) as client: result = client.get('/kafka/cluster/id')[0].decode()"
    try:
        # A standalone server never answers a client that comes while it is still loading.
        wait_until(lambda: "Mode" in dest.run("printf srvr | nc -w 1 127.0.0.1 2182", check=False).stdout, "the copy")
        restored = lab.client.python(read, dest.address, 2182)
    finally:
        dest.run("systemctl stop restored; systemctl reset-failed")
    assert restored == lab.client.python(read, dest.address)


def test_a_broker_sent_back_to_the_source_exits_unharmed(lab, on):
    """T10."""
    broker = lab.brokers[0]
    config = broker.read(broker.config_path)
    wait_until(lambda: not lab.client.registrations(lab.sources[0])["brokers"], "the stale registrations to end")
    broker.stop()
    broker.write(broker.config_path, broker.server.files[broker.config_path])
    broker.start()

    wait_until(lambda: "NoAuth" in on(broker).check_output("journalctl -u kafka -n 200"), "the broker's refusal")

    assert lab.client.registrations(lab.sources[0])["brokers"] == {}
    assert lab.client.znode(lab.sources[0], "/kafka/controller") is None
    broker.stop()
    assert "broker1: Its config does not name the dest" in scenario.refuse(lab, "verify")
    broker.write(broker.config_path, config)
    broker.run("systemctl reset-failed")
    broker.start()
    lab.client.wait_until_in_sync(lab.dests[0])


def test_a_dest_that_is_lost_is_rebuilt_as_the_runbook_says(lab):
    dest, survivor = lab.dests[1:]
    own_id = dest.read("/var/lib/zookeeper/myid")
    dest.replace()
    assert "dest2: It is not a member of the new ensemble" in scenario.refuse(lab, "verify")

    dest.stop()
    dest.run("mv /var/lib/zookeeper/version-2 /var/lib/zookeeper/version-2.installed")
    dest.write(dest.config_path, survivor.read(survivor.config_path))
    dest.write("/var/lib/zookeeper/myid", own_id)
    dest.start()
    lab.client.wait_until_serving([dest])

    scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)
    scenario.assert_fenced(lab)


def test_cleanup_drops_the_other_tenants_from_the_dest_alone(lab, notes):
    lab.client.put_znodes(lab.dests[0], {"/new-on-the-dest": ""})
    assert "Would drop /tenant" in scenario.succeed(lab, "cleanup", "--check")
    assert lab.client.znode(lab.dests[0], "/tenant")

    assert "the migration is complete" in scenario.succeed(lab, "cleanup")

    assert lab.client.znode(lab.dests[0], "/")["children"] == ["kafka", "new-on-the-dest", "zookeeper"]
    assert lab.client.znode(lab.sources[0], "/tenant/data")["children"]
    assert scenario.firewall(lab.dests[0]) == notes["firewall"]


def test_kafka_works_with_the_source_stopped(lab):
    in_parallel(Host.stop, lab.sources)
    lab.client.create_topic("after-the-move")
    lab.client.wait_until_in_sync(lab.dests[0])

    def leaders():
        return {partition["leader"] for partition in lab.client.partitions(lab.dests[0]).values()}

    assert 2 in leaders()
    lab.brokers[1].power_off()
    wait_until(lambda: leaders() == {1, 3}, "the killed broker's leaders to move")
