"""The roll on six real brokers in three racks, under load."""

import json
import re
import signal
from itertools import count

import pytest
from lab import wait_until
from roll.watching import ROLL, SIX_IN_THREE_RACKS, lab_with, watching

# Each test sets a value that no broker has yet.
unused_values = count(600)


@pytest.fixture(scope="module")
def lab():
    return lab_with(SIX_IN_THREE_RACKS)


@pytest.fixture(autouse=True)
def no_message_is_lost(lab):
    lab.load.start()
    lab.client.wait_until_in_sync(lab.sources[0])
    yield
    report = lab.load.finish()
    print(f"{report.acknowledged} messages acknowledged, {len(report.lost)} lost")
    assert report.acknowledged > 0
    assert report.lost == []


def options(settings=None, **more):
    settings = settings or {"queued.max.requests": next(unused_values)}
    variables = {"settings": settings, "max_parallel": 2, **more}
    return "-e", json.dumps({f"zk_migration_roll_{name}": value for name, value in variables.items()})


def restarted(sightings):
    return sorted(broker for outage in sightings.outages() for broker in outage)


def test_brokers_restart_in_pairs_between_the_canary_and_the_controller(lab):
    controller = lab.client.registrations(lab.sources[0])["controller"]
    with watching(lab) as sightings:
        result = lab.playbook(*options({"queued.max.requests": 501}), playbook=ROLL)
    assert result.rc == 0, result.output
    outages = sightings.outages()
    assert list(map(len, outages)) == [1, 2, 2, 1]
    assert outages[-1] == {controller}
    assert restarted(sightings) == [1, 2, 3, 4, 5, 6]
    assert sightings.unavailable() == []
    assert all("queued.max.requests=501" in broker.read(broker.config_path) for broker in lab.brokers)


@pytest.mark.parametrize("task", ["Start Kafka once it has shut down", "Wait until the batch is back"])
def test_a_killed_run_is_finished_by_the_next(lab, task):
    arguments = options()
    with watching(lab) as sightings:
        killed = lab.start_playbook(*arguments, playbook=ROLL)
        wait_until(lambda: killed.output.count(task) >= 2 or killed.poll() is not None, "the second batch")
        killed.signal_group(signal.SIGKILL)
        assert killed.result().rc == -signal.SIGKILL, killed.output
        result = lab.playbook(*arguments, playbook=ROLL)
    assert result.rc == 0, result.output
    assert restarted(sightings) == [1, 2, 3, 4, 5, 6], result.output
    assert sightings.unavailable() == []


def test_a_run_that_ends_between_the_edit_and_the_stop_is_finished_by_the_next(lab):
    arguments = options()
    # The command kills the module that runs it, which has just made the edit.
    dies = {"zk_migration_broker_stop_command": "kill -9 $PPID", "zk_migration_broker_start_command": "false"}
    with watching(lab) as sightings:
        assert lab.playbook(
            *arguments, "-e", json.dumps(dies), "-e", "zk_migration_roll_stop_timeout=0", playbook=ROLL
        ).rc
        result = lab.playbook(*arguments, playbook=ROLL)
    assert result.rc == 0, result.output
    assert restarted(sightings) == [1, 2, 3, 4, 5, 6]
    assert sightings.unavailable() == []


def test_a_broker_that_is_killed_starts_only_once_the_cluster_has_let_it_go(lab):
    # The stop keeps systemd from starting it again by itself.
    killed = {
        "zk_migration_broker_stop_command": "systemctl kill --signal=KILL kafka; systemctl stop kafka",
        "zk_migration_broker_start_command": "systemctl restart kafka",
    }
    with watching(lab) as sightings:
        result = lab.playbook(*options(max_brokers=1), "-e", json.dumps(killed), playbook=ROLL)
    assert "did not shut down cleanly" in result.output
    [canary] = restarted(sightings)
    assert re.search(r"0 done, 1 in flight .* to shut down", result.output)
    *_, registered = (each for each in sightings.events if each["kind"] == "broker" and each["name"] == canary)
    partitions = [each for each in sightings.events if each["kind"] == "partition"]
    before = {each["name"]: each["state"]["isr"] for each in partitions if each["time"] < registered["time"]}
    assert not any(canary in isr for isr in before.values())
    assert sightings.unavailable() == []
    lab.client.wait_until_in_sync(lab.sources[0], timeout=0)


@pytest.mark.parametrize(
    ("setting", "registers_first"),
    [({"num.io.threads": "many"}, False), ({"authorizer.class.name": "no.such.Authorizer"}, True)],
)
def test_a_broker_that_fails_to_start_gets_its_old_config_back(lab, setting, registers_first):
    configs = [broker.read(broker.config_path) for broker in lab.brokers]
    with watching(lab) as sightings:
        result = lab.playbook(*options(setting), playbook=ROLL)
    assert result.rc != 0
    assert "It has its old config back" in result.output
    assert [broker.read(broker.config_path) for broker in lab.brokers] == configs
    assert len(set(restarted(sightings))) == 1
    assert (len(restarted(sightings)) > 1) == registers_first
    assert sightings.unavailable() == []
    lab.client.wait_until_in_sync(lab.sources[0], timeout=0)
