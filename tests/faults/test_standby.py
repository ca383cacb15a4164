"""What can happen while the standby restarts, beside the faults that test_window.py has for each state."""

import signal
import time

import pytest
import scenario
import sites
from lab import in_parallel, wait_until
from lab.holds import Hold
from sabotage import VOTERS_CANNOT_START, cut_off_from, kill_guard, reject
from staging import FIVE_DESTS, held_at, held_in, standby

ONCE = ("-e", "zk_migration_cutover_attempts=1")
MOMENTS = {
    "before the standby stops": lambda lab: [Hold(dest, "block") for dest in standby(lab)],
    "once it has stopped": lambda lab: [Hold(lab.dests[1], "start")],
    "while the last loads": lambda lab: [Hold(lab.dests[2], "started")],
    "as the holder blocks": lambda lab: [Hold(lab.dests[0], "block")],
}


def epochs(lab):
    return [dest.read("/var/lib/zookeeper/version-2/acceptedEpoch") for dest in lab.dests]


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_topic_is_created(quiet, moment):
    lab = quiet
    before, holder = lab.client.registrations(lab.dests[0]), lab.dests[0].pid()

    with held_at(lab, MOMENTS[moment](lab), *ONCE) as run:
        lab.client.create_topic("new", timeout=8)
    result = run.result()

    assert scenario.orders(lab.dests[0]) == ["standby"]
    if moment == "before the standby stops":
        assert result.rc == 0, result.output
    else:
        assert "a client wrote /kafka/config/topics/new while the standby restarted" in result.output
        assert (result.rc != 0, scenario.modes(lab), lab.dests[0].pid()) == (True, ["observer"] * 3, holder)
        scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)
    assert len([name for name in lab.client.partitions(lab.dests[0]) if name.startswith("new-")]) == 6
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_broker_shuts_down(quiet, moment):
    lab, broker = quiet, quiet.brokers[-1]

    with held_at(lab, MOMENTS[moment](lab), *ONCE) as run:
        broker.stop()
        # Through the source, as a session on a dest would spoil the attempt by itself.
        assert broker.number not in {each["leader"] for each in lab.client.partitions(lab.sources[0]).values()}

    assert run.result().rc != 0
    assert scenario.orders(lab.dests[0]) == ["standby"]
    assert scenario.modes(lab) == ["observer"] * 3
    broker.start()
    lab.client.wait_until_in_sync(lab.dests[0])
    scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_writes_that_keep_spoiling_it_bring_the_plain_restart(quiet):
    lab = quiet
    # Outside Kafka's subtree, where phase 3 does not look beforehand.
    writer = """
        import itertools, threading
        def write():
            for number in itertools.count():
                client.create_async(f"/beside/{number}", makepath=True).wait()
                time.sleep(0.2)
        threading.Thread(target=write, daemon=True).start()
    """
    sites.start_client(lab, "writer", lab.dests[0], writer)
    before = lab.client.registrations(lab.dests[0])

    output = scenario.succeed(lab, "phase3")

    assert scenario.orders(lab.dests[0]) == ["standby", "standby", "restart"]
    assert "as writes spoiled the last 2 attempts" in output
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)


def test_voters_that_cannot_start_never_cost_kafka_its_zookeeper(quiet, record_property):
    lab = quiet
    in_parallel(lambda dest: sites.change_unit(dest, VOTERS_CANNOT_START), lab.dests)
    before = lab.client.registrations(lab.dests[0])

    result = lab.playbook("--tags", "phase3")

    assert result.rc != 0
    assert "ZooKeeper could not be started as a voter" in result.output
    gap = lab.load.finish_dest_writer().longest_gap
    assert gap < 1
    # Not even a busy subtree brings the order that would find out in the window.
    lab.load.start_dest_writer(rate=30)
    scenario.let_the_load_show(lab)
    assert lab.playbook("--tags", "phase3", *ONCE).rc != 0
    assert scenario.orders(lab.dests[0]) == ["standby"] * 4
    # Once they start, writes can.
    in_parallel(sites.change_unit, lab.dests)
    scenario.succeed(lab, "phase3")
    assert scenario.orders(lab.dests[0])[4:] == ["standby", "restart"]
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)
    record_property("longest gap", round(gap, 2))


def test_the_last_holder_loses_power(quiet, request, record_property):
    lab, holder = quiet, quiet.dests[0]
    before = lab.client.registrations(holder)

    with held_in(lab, "holder-ARMED", holder) as run:
        run.signal_group(signal.SIGKILL)
        # Or its kernel would say goodbye for it.
        reject(holder, *cut_off_from([lab.client, *(host for host in lab.servers if host != holder)]))
        lost_power = time.time()
        holder.power_off()
        request.addfinalizer(holder.power_on)

    assert scenario.wait_until_kafka_is_served(lab) == "observers"
    served_again = min(scenario.journal(dest)[-1]["time"] for dest in standby(lab))
    assert any("the guard on dest1 fell silent" in str(scenario.journal(dest)) for dest in standby(lab))
    run.result()
    holder.power_on()
    scenario.succeed(lab, "phase3")
    assert lab.client.registrations(holder) == before
    record_property("a standby observed again after", round(served_again - lost_power, 1))
    record_property("longest gap", round(scenario.assert_no_harm(lab).dest.longest_gap, 1))


def test_a_broker_that_cannot_reach_the_holder_is_served_again_in_time(quiet):
    lab, broker = quiet, quiet.brokers[1]
    before = lab.client.registrations(lab.dests[0])
    reject(broker, ("iptables", f"OUTPUT -d {lab.dests[0].address} -p tcp -j REJECT --reject-with tcp-reset"))
    reject(broker, ("ip6tables", f"OUTPUT -d {lab.dests[0].address6} -p tcp -j REJECT --reject-with tcp-reset"))
    broker.run(f"ss -K dst {lab.dests[0].address}; ss -K dst [{lab.dests[0].address6}]")
    scenario.wait_until_kafka_is_served(lab)

    result = lab.playbook("--tags", "phase3", *ONCE)

    assert "broker 2 did not reconnect in time to a dest that kept serving" in result.output
    assert "DRAINED" not in scenario.states(lab.dests[0])
    assert scenario.wait_until_kafka_is_served(lab) == "observers"
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)


def test_no_quorum_forms_with_every_rule_flushed_and_the_whole_standby_rebooted(quiet):
    lab = quiet
    before = epochs(lab)

    with held_in(lab, "standby-LOADING", lab.dests[2]) as run:
        run.signal_group(signal.SIGKILL)
        in_parallel(kill_guard, lab.dests)
        in_parallel(lambda dest: dest.run("iptables -w -F; ip6tables -w -F"), lab.dests)
    run.result()

    def has_voted_in_vain():
        return lab.dests[2].run("journalctl -u zookeeper -n 100").stdout.count("Notification time out") >= 3

    wait_until(has_voted_in_vain, "the lone voter to seek a quorum")
    in_parallel(lambda dest: dest.reboot(), standby(lab))
    wait_until(has_voted_in_vain, "it to do so again")

    assert (scenario.modes(lab), epochs(lab)) == (["observer", None, None], before)
    scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_a_holder_that_has_voted_keeps_its_new_data(quiet):
    lab, holder = quiet, quiet.dests[0]

    with held_at(lab, [Hold(holder, "started")]) as run:
        run.signal_group(signal.SIGKILL)
        kill_guard(holder)
    run.result()
    lab.client.wait_until_serving(lab.dests)
    voter = holder.pid()

    scenario.succeed(lab, "phase3")

    assert (holder.pid(), holder.run("ls /var/lib/zookeeper").stdout.count("version-2.holder-")) == (voter, 1)
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_with_local_sessions_too_a_follower_takes_clients_that_saw_more_on_a_holder(standing_lab):
    lab = standing_lab
    scenario.start_loaded(lab, "five", FIVE_DESTS, is_quiet=True)

    # With the holders kept back, the standby is alone; and without the controller, nobody else writes.
    with held_at(lab, [Hold(holder, "admit") for holder in lab.dests[:2]]) as run:
        run.signal_group(signal.SIGKILL)
        wait_until(lambda: all(scenario.journal(d)[-1]["event"] == "finished" for d in standby(lab)), "the standby")
        mark = next(event["mark"] for event in scenario.journal(lab.dests[0]) if event.get("state") == "READY")
        assert all(int(dest.srvr()["Zxid"], 16) > mark for dest in standby(lab))
    run.result()

    scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)
