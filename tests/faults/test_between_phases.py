"""What happens in the days between phases. `status` says so, and the phase repairs it."""

import time

import scenario
from lab import Host, Spec, in_parallel, wait_until


def complete(lab, tags):
    output = scenario.succeed(lab, tags)
    scenario.assert_migrated(lab)
    return output


def test_the_source_elects_a_leader(lab):
    before = lab.client.registrations(lab.dests[0])
    leader = next(source for source in lab.sources if source.srvr()["Mode"] == "leader")
    leader.stop()
    wait_until(lambda: any((source.srvr() or {}).get("Mode") == "leader" for source in lab.sources), "a leader")
    lab.client.wait_until_serving(lab.dests)

    assert f"{leader.name}:2181  not serving" in scenario.succeed(lab, "status")

    leader.start()
    complete(lab, "phase3")
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)


def test_the_source_loses_its_quorum_for_30_seconds(lab, record_property):
    """T11: by default the observers would back off for so long that their brokers expire."""
    before = lab.client.registrations(lab.dests[0])
    in_parallel(Host.stop, lab.sources[1:])
    back_at = time.monotonic() + 30
    assert "Run again once it has a quorum" in scenario.succeed(lab, "status")
    time.sleep(max(0, back_at - time.monotonic()))
    in_parallel(Host.start, lab.sources[1:])
    lab.client.wait_until_serving(lab.sources)
    lab.client.wait_until_serving(lab.dests)

    complete(lab, "phase3")

    assert lab.client.registrations(lab.dests[0]) == before
    record_property("longest gap", round(scenario.assert_no_harm(lab).dest.longest_gap, 1))


def test_the_source_is_reconfigured(standing_lab):
    lab = standing_lab
    # This source ignores ACLs, which is how the test can reconfigure it.
    unsealed = ("-e", "zk_migration_seal=false")
    lab.reset(Spec(source_lines=("reconfigEnabled=true", "skipACL=yes")))
    lab.load.start()
    scenario.succeed(lab, "phase1,phase2", *unsealed)
    lab.load.start_dest_writer(rate=60)
    before = lab.client.registrations(lab.dests[0])
    lab.client.python(
        """
        with session(args[0]) as client:
            client.reconfig(joining="server.1=source1:2888:3888:observer;2181", leaving=None, new_members=None)
        result = None
        """,
        lab.sources[1].address,
    )
    lab.client.wait_until_serving(lab.sources)

    assert "The source has been reconfigured since it joined" in scenario.succeed(lab, "status")
    scenario.succeed(lab, "phase1", *unsealed)

    assert "The source ignores ACLs" in scenario.refuse(lab, "phase3")
    scenario.succeed(lab, "phase3", *unsealed)
    assert sorted(scenario.modes(lab)) == ["follower", "follower", "leader"]
    assert lab.client.registrations(lab.dests[0]) == before
    report = scenario.assert_no_harm(lab)
    down = [span for span in report.dest.modes if span.mode is None]
    first_outages = [min((s for s in down if s.host == dest.name), key=lambda s: s.start) for dest in lab.dests]
    for one in first_outages:
        assert not any(one.start < other.end and other.start < one.end for other in first_outages if other != one)


def test_a_dest_is_replaced_by_an_empty_host(lab):
    own_id = lab.dests[1].read("/var/lib/zookeeper/myid")
    lab.dests[1].replace()

    assert "dest2: It has not joined the source. Run --tags phase1." in scenario.succeed(lab, "status")

    complete(lab, "phase1,phase3")
    assert lab.dests[1].read("/var/lib/zookeeper/myid") == own_id
    scenario.assert_no_harm(lab)


def test_a_broker_is_added_on_the_source(lab):
    lab.add_broker()
    lab.client.wait_until_in_sync(lab.dests[0])

    assert "broker4: It is on the source. Run --tags phase2." in scenario.refuse(lab, "phase3")

    pids = [broker.pid() for broker in lab.brokers[:3]]
    complete(lab, "phase2,phase3")
    assert [broker.pid() for broker in lab.brokers[:3]] == pids
    scenario.assert_no_harm(lab)


def test_a_broker_is_replaced(lab):
    lab.brokers[2].stop()
    lab.brokers[2].replace()
    lab.client.wait_until_in_sync(lab.dests[0])

    assert "broker3: It is on the source. Run --tags phase2." in scenario.succeed(lab, "status")

    complete(lab, "phase2,phase3")
    scenario.assert_no_harm(lab)


def test_a_broker_is_dead(lab):
    lab.brokers[0].stop()
    lab.brokers[0].power_off()

    assert "broker1: Ansible cannot reach it" in scenario.refuse(lab, "phase3")

    scenario.succeed(lab, "phase3", "-e", "zk_migration_excused_brokers=broker1,1")
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)
