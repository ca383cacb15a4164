"""What was seen is not forgotten, and no state is a dead end."""

import json
import time

import pytest
import scenario
import sites
from lab import Host, Spec, in_parallel, wait_until

BURST = "with session(args[0]) as client: result = [client.set('/tenant', b'').version for _ in range(600)][-1]"


def purge_the_logs(lab, *paths):
    """With ZooKeeper's own autopurge, which runs as a server starts, until no log shows these paths."""

    def restart(dest):
        dest.run("systemctl restart zookeeper")
        lab.client.wait_until_serving([dest])

    for dest in lab.dests:
        dest.run(f"printf 'snapCount=100\\nautopurge.purgeInterval=1\\n' >> {dest.config_path}")
        restart(dest)
    lab.client.python(BURST, lab.sources[0].address)
    for dest in lab.dests:
        restart(dest)
        for path in paths:
            dest.run(f"! grep -q {path} /var/lib/zookeeper/version-2/log.*")


def test_a_writer_is_remembered_after_its_log_is_purged(lab):
    session = sites.start_client(lab, "writer", lab.sources[0], "client.create('/kafka/config/changes/by-a-script')")
    assert session in scenario.succeed(lab, "status")

    purge_the_logs(lab, "by-a-script")

    assert f"session {session}: It wrote /kafka/config/changes/by-a-script" in scenario.refuse(lab, "phase3")


def test_a_write_in_a_log_that_no_run_has_read_is_found_in_the_tree(standing_lab):
    lab = standing_lab
    scenario.start_moved(lab)
    scenario.succeed(lab, "status")
    sites.start_client(lab, "writer", lab.sources[0], "client.create('/kafka/cruise-control')")
    zxid = hex(lab.client.znode(lab.sources[0], "/kafka/cruise-control")["mzxid"])

    purge_the_logs(lab, "cruise-control")

    refusal = scenario.refuse(lab, "phase3")
    assert "/kafka/cruise-control" in refusal
    assert f"zk_migration_stopped_writers={zxid}" in refusal
    scenario.succeed(lab, "phase3", "-e", f"zk_migration_stopped_writers={zxid}")


def test_a_local_session_on_the_source_has_a_way_on(standing_lab):
    lab = standing_lab
    lab.reset(Spec(brokers=1, source_lines=("localSessionsEnabled=true", "localSessionsUpgradingEnabled=true")))
    scenario.succeed(lab, "phase1,phase2")
    session = sites.start_client(lab, "writer", lab.sources[0], "client.create('/kafka/script')")
    sites.stop_client(lab, "writer")

    assert f"zk_migration_stopped_writers={session}" in scenario.refuse(lab, "phase3")

    scenario.succeed(lab, "phase3", "-e", f"zk_migration_stopped_writers=0x{int(session, 16):016x}")


@pytest.mark.parametrize(
    "lines",
    [("localSessionsEnabled=true", "localSessionsUpgradingEnabled=true"), ("leaderServes=no",)],
    ids=["local sessions", "leaderServes=no"],
)
def test_dests_with_a_setting_that_would_strand_the_cutover(standing_lab, lines):
    lab = standing_lab
    lab.reset(Spec(brokers=1))
    for dest in lab.dests:
        dest.run(f"cat >> {dest.config_path}", stdin="\n".join(lines))

    scenario.succeed(lab, "phase1,phase2,phase3,verify")

    scenario.assert_migrated(lab)


def test_the_comparison_waits_for_an_election_on_the_source(joined):
    lab = joined
    options = {"source": ["source1", "source2", "source3"], "dests": ["dest1", "dest2", "dest3"], "chroot": "/kafka"}
    in_parallel(Host.stop, lab.sources[1:])
    wait_until(lambda: scenario.modes(lab) == [None] * 3, "the observers to stop serving")

    def elect():
        time.sleep(8)
        in_parallel(Host.start, lab.sources[1:])

    def compare():
        return scenario.run_module(lab, lab.brokers[0], "zxid_check", **options)

    _, result = in_parallel(lambda call: call(), [elect, compare])

    assert result.rc == 0, result.output
    assert "equal the source's" in result.output


def test_a_reassignment_that_is_left_with_its_replicas_in_place_holds_nothing_up(joined):
    lab, path = joined, "/kafka/admin/reassign_partitions"
    replicas = lab.client.partitions(lab.sources[0])["lab-load-0"]["replicas"]
    request = {"version": 1, "partitions": [{"topic": "lab-load", "partition": 0, "replicas": replicas}]}
    # The controller looks when the znode is created, and not when it is set.
    lab.client.put_znodes(lab.dests[0], {path: "{}"})
    time.sleep(2)
    lab.client.put_znodes(lab.dests[0], {path: json.dumps(request)})

    scenario.succeed(lab, "phase2", *sites.variables(roll_max_brokers=1, roll_stall_timeout=5))

    assert "lab-load" in lab.client.znode(lab.sources[0], path)["data"]
