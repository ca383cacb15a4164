"""Two faults, which leave the guards undecided or the voters without a quorum. The next run settles it."""

import signal

import pytest
import scenario
from lab import in_parallel
from lab.holds import Hold
from sabotage import kill_guard, reject
from staging import held_in


def kill_the_run_and_every_guard(lab, point, *, failing=False):
    holds = [Hold(dest, point) for dest in lab.dests]
    in_parallel(Hold.set, holds)
    run = lab.start_playbook("--tags", "phase3")
    in_parallel(Hold.wait, holds)
    run.signal_group(signal.SIGKILL)
    in_parallel(kill_guard, lab.dests)
    in_parallel(lambda hold: hold.release(failing=failing), holds)
    run.result()


def test_with_every_guard_dead_before_any_voter_ran_it_goes_back(lab):
    kill_the_run_and_every_guard(lab, "start", failing=True)
    assert scenario.modes(lab) == [None] * 3
    assert "A cutover is open" in scenario.succeed(lab, "status")

    # A majority is enough.
    lab.dests[2].power_off()
    assert "dest3: Ansible cannot reach it" in scenario.refuse(lab, "phase3")
    assert scenario.modes(lab) == ["observer", "observer", None]

    # It boots as a voter, alone.
    lab.dests[2].power_on()
    scenario.wait_until_kafka_is_served(lab)
    lab.client.wait_until_in_sync(lab.dests[0])
    output = scenario.succeed(lab, "phase3")

    assert "attempt 2: promoted" in output
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_once_voters_have_served_even_a_rollback_goes_forward(lab):
    kill_the_run_and_every_guard(lab, "admit")
    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    in_parallel(lambda dest: dest.stop(), lab.dests)

    assert "there is no way back" in scenario.refuse(lab, "rollback")

    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    scenario.succeed(lab, "phase3")
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_a_run_that_lives_tries_again_after_an_undo(lab):
    with held_in(lab, "DRAINED", lab.dests[0]) as run:
        lab.dests[0].run("iptables -w -F ZK_MIGRATION_CLIENTS")

    result = run.result()

    assert result.rc == 0, result.output
    assert "attempt 2: promoted" in result.output
    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)


def test_dests_that_cannot_reach_each_others_election_port_never_open_the_window(lab):
    rules = [(program, "INPUT -p tcp --dport 3888 -j REJECT") for program in ("iptables", "ip6tables")]
    reject(lab.dests[1], *rules)

    result = lab.playbook("--tags", "phase3", "-e", "zk_migration_cutover_attempts=1")

    assert result.rc != 0
    assert "dest2:3888 cannot be reached" in result.output
    assert scenario.modes(lab) == ["observer"] * 3
    assert not any(event.get("state") == "DRAINED" for dest in lab.dests for event in scenario.journal(dest))
    scenario.assert_no_harm(lab)


@pytest.mark.parametrize(
    ("spoil", "mend"),
    [
        (f"sed -i '1s/^/x/' {scenario.JOURNAL}", ":"),
        ("mount -t tmpfs -o nr_inodes=1 full /run/zk_migration", "umount /run/zk_migration"),
        ("mv /etc/sudoers.d/ops /root/", "mv /root/ops /etc/sudoers.d/"),
    ],
    ids=["a damaged journal", "a full /run", "a broken sudo"],
)
def test_one_dest_in_trouble_does_not_keep_the_others_from_settling(lab, request, spoil, mend):
    kill_the_run_and_every_guard(lab, "start", failing=True)
    lab.dests[0].run(spoil)
    request.addfinalizer(lambda: lab.dests[0].run(mend))

    refusal = scenario.refuse(lab, "phase3")

    assert scenario.modes(lab) == [None, "observer", "observer"]
    assert "dest1: " in refusal
