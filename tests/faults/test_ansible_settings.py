"""The user's own settings for Ansible."""

from types import SimpleNamespace

import pytest
import scenario
import sites
from lab import Spec, in_parallel
from roll.watching import watching


@pytest.fixture(scope="module")
def unpipelined(standing_lab):
    """Each call of Python on the hosts, in a roll with a password and an inventory that turns pipelining off."""
    lab = standing_lab
    scenario.start_after(lab, "phase1", "joined")
    hosts = lab.dests + lab.brokers
    spy = '#!/bin/sh\necho "${1:-piped}" >> /srv/site-calls\nexec /usr/bin/python3 "$@"\n'
    in_parallel(lambda host: host.write("/srv/site-python", spy, mode=0o755), hosts)
    settings = "ansible_pipelining=false ansible_python_interpreter=/srv/site-python"
    inventory = lab.inventory.with_name("inventory-unpipelined")
    inventory.write_text(f"[zk_dest]\ndest[1:3] {settings}\n[kafka_brokers]\nbroker[1:3] {settings}\n")
    scenario.succeed(lab, "phase2", *sites.variables(digest="user:secret", roll_max_brokers=1), inventory=inventory)
    left = "grep -rls user:secret /dev/shm /home /root /tmp /var/tmp"
    return SimpleNamespace(
        calls=[call for host in hosts for call in host.read("/srv/site-calls").split()],
        left=[path for host in hosts for path in host.run(left, check=False).stdout.split()],
    )


def test_an_inventory_that_turns_pipelining_off_is_obeyed(unpipelined):
    assert unpipelined.calls
    assert "piped" not in unpipelined.calls


def test_without_pipelining_no_password_touches_a_disk(unpipelined):
    assert {call.partition("/ansible-tmp")[0] for call in unpipelined.calls} - {"piped"} == {"/dev/shm"}
    assert unpipelined.left == []


def test_the_free_strategy_still_restarts_one_broker_at_a_time(fresh):
    lab = fresh
    lab.load.start()
    with watching(lab) as sightings:
        scenario.succeed(lab, "phase1,phase2", env={"ANSIBLE_STRATEGY": "free"})

    assert list(map(len, sightings.outages())) == [1, 1, 1]
    assert [sum(event["event"] == "timed" for event in scenario.journal(dest)) for dest in lab.dests] == [0, 0, 1]
    scenario.assert_no_harm(lab)


def test_five_guards_meet_with_one_fork(standing_lab):
    lab = standing_lab
    lab.reset(Spec(dests=5, brokers=1))
    scenario.succeed(lab, "phase1,phase2")

    assert "attempt 1: promoted" in scenario.succeed(
        lab, "phase3", "--forks", "1", *sites.variables(cutover_attempts=1)
    )

    scenario.assert_migrated(lab)
