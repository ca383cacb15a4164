"""What would break the promotion fails in phase 1, and a rehearsal that is killed is always taken back."""

import json
import signal

import pytest
import scenario
import sites
from lab import Spec, in_parallel, security, wait_until
from lab.holds import Hold
from sabotage import VOTERS_CANNOT_START, reject


def rehearsal(lab, tmp_path):
    scenario.succeed(lab, "status", *sites.variables(status_file=str(tmp_path / "status.json")))
    return json.loads((tmp_path / "status.json").read_text())["rehearsal"]


def count(lab):
    return sum(event["event"] == "rehearsing" for event in scenario.journal(lab.dests[0]))


def configs(lab):
    return [dest.read(dest.config_path) for dest in lab.dests]


def assert_are_observers_of_the_sources_history(lab):
    assert scenario.modes(lab) == ["observer"] * len(lab.dests)
    epoch = int(lab.sources[0].srvr()["Zxid"], 16) >> 32
    for dest in lab.dests:
        assert int(dest.read("/var/lib/zookeeper/version-2/acceptedEpoch")) == epoch
        assert "ZK_MIGRATION" not in scenario.firewall(dest)
        assert "rehearsal" not in dest.run("ls /var/lib/zookeeper").stdout


def kill_a_rehearsal(lab, point):
    holds = [Hold(dest, point) for dest in lab.dests]
    in_parallel(Hold.set, holds)
    run = lab.start_playbook("--tags", "rehearse")
    in_parallel(Hold.wait, holds)
    run.signal_group(signal.SIGKILL)
    in_parallel(Hold.release, holds)
    run.result()


def test_a_unit_that_will_not_start_a_voter_keeps_the_brokers_where_they_are(joined, tmp_path):
    lab = joined
    before = configs(lab), scenario.pids(lab.brokers)
    sites.change_unit(lab.dests[1], VOTERS_CANNOT_START)

    assert "dest2: The rehearsal failed here. systemctl start" in scenario.refuse(lab, "rehearse")
    assert list(rehearsal(lab, tmp_path)["causes"]) == ["dest2"]
    assert "The rehearsal has failed" in scenario.refuse(lab, "phase2")

    assert (configs(lab), scenario.pids(lab.brokers)) == before
    assert_are_observers_of_the_sources_history(lab)

    sites.change_unit(lab.dests[1])
    scenario.succeed(lab, "phase2", *sites.variables(roll_max_brokers=1))
    assert rehearsal(lab, tmp_path)["outcome"] == "passed"
    assert "It has moved to the dests" in scenario.refuse(lab, "rehearse")
    assert count(lab) == 4


def test_a_login_that_only_the_dests_would_ask_of_each_other_fails_phase1(standing_lab):
    lab = standing_lab
    lab.reset(Spec(brokers=1, security=("sasl", "quorum_sasl")))
    for dest in lab.dests:
        dest.run(f"""sed -i 's/user_quorum="/&wrong-/' {security.JAAS_PATH}""")
    login = sites.variables(sasl_user="kafka", sasl_password=security.PASSWORDS["kafka"])

    refusal = scenario.refuse(lab, "phase1", *login)

    assert "It joined no quorum" in refusal
    assert "Its log has: SaslException" in refusal
    assert security.PASSWORDS["quorum"] not in refusal
    assert_are_observers_of_the_sources_history(lab)


def test_a_closed_quorum_port_or_a_client_refuses_it_before_any_dest_stops(joined):
    lab = joined
    before = scenario.pids(lab.dests)
    session = sites.start_client(lab, "reader", lab.dests[0])
    assert f"session {session} from" in scenario.refuse(lab, "rehearse")

    sites.stop_client(lab, "reader")
    reject(lab.dests[0], *((program, "INPUT -p tcp --dport 2888 -j REJECT") for program in ("iptables", "ip6tables")))
    assert "It cannot reach dest1:2888" in scenario.refuse(lab, "rehearse")
    assert scenario.pids(lab.dests) == before


def test_a_changed_config_is_rehearsed_again_and_only_once(joined):
    lab = joined
    lab.dests[2].run(f"echo cnxTimeout=4000 >> {lab.dests[2].config_path}")
    before = configs(lab)

    scenario.succeed(lab, "phase1")
    assert scenario.changes(scenario.succeed(lab, "phase1")) == 0

    assert (count(lab), configs(lab)) == (2, before)


@pytest.mark.parametrize("point", ["sever", "reconnect"])
def test_a_killed_one_is_finished_by_the_next_run(joined, point):
    lab = joined
    before = configs(lab)
    kill_a_rehearsal(lab, point)

    assert "Rehearsal passed" in scenario.succeed(lab, "rehearse")

    assert configs(lab) == before
    assert_are_observers_of_the_sources_history(lab)


def test_no_client_reaches_its_voters_even_after_a_reboot_and_a_rollback_goes_through(joined, tmp_path):
    lab = joined
    kill_a_rehearsal(lab, "start")
    in_parallel(lambda dest: dest.reboot(), lab.dests)
    ask = "printf srvr | nc -w 1 127.218.1.1 2181"
    wait_until(lambda: any("Mode: leader" in dest.run(ask, check=False).stdout for dest in lab.dests), "a leader")

    assert scenario.modes(lab) == [None] * 3
    assert rehearsal(lab, tmp_path)["outcome"] == "open"

    scenario.succeed(lab, "rollback")
    assert configs(lab) == [dest.server.files[dest.config_path] for dest in lab.dests]
    lab.client.wait_until_serving(lab.dests)
    assert lab.client.znode(lab.dests[0], "/old-app")


def test_its_data_is_dropped_though_another_tool_has_put_the_observers_config_back(joined):
    lab = joined
    before = configs(lab)
    kill_a_rehearsal(lab, "start")
    raised = "test $(cat /var/lib/zookeeper/version-2/currentEpoch) -gt 1"
    wait_until(lambda: all(dest.run(raised, check=False).returncode == 0 for dest in lab.dests), "an election")
    for dest, config in zip(lab.dests, before, strict=True):
        dest.write(dest.config_path, config)

    scenario.succeed(lab, "phase1")

    assert_are_observers_of_the_sources_history(lab)
