"""A migration that a release began is finished, or rolled back, by today's code."""

import json
import signal

import pytest
import scenario
import sites
from lab import in_parallel, wait_until
from lab.holds import Hold
from lab.release import checkout
from matrix.migration import spec
from sabotage import kill_guard


@pytest.fixture
def release(lab):
    """As the options with which a playbook runs from it."""
    return {"cwd": checkout()}


def start_after(lab, release, tags):
    if lab.has_checkpoint(name := f"released-{tags.replace(',', '-')}"):
        lab.restore(name)
    else:
        lab.reset(spec())
        scenario.succeed(lab, tags, **release)
        lab.save(name)
    lab.load.start()


def after_phase1(lab, release):
    start_after(lab, release, "phase1")


def in_phase2(lab, release):
    """One broker has moved, and the next is stopped, with its config edited."""
    start_after(lab, release, "phase1")
    run = lab.start_playbook("--tags", "phase2", **release)
    wait_until(lambda: run.output.count("Start Kafka once it has shut down") == 2, "the second broker's stop")
    run.signal_group(signal.SIGKILL)
    run.result()
    assert sum("dest1" in broker.read(broker.config_path) for broker in lab.brokers) == 2


def interrupted_at(lab, release, point, *, failing):
    start_after(lab, release, "phase1,phase2")
    holds = [Hold(dest, point) for dest in lab.dests]
    in_parallel(Hold.set, holds)
    run = lab.start_playbook("--tags", "phase3", **release)
    in_parallel(Hold.wait, holds)
    run.signal_group(signal.SIGKILL)
    in_parallel(kill_guard, lab.dests)
    in_parallel(lambda hold: hold.release(failing=failing), holds)
    run.result()


def in_the_window(lab, release):
    interrupted_at(lab, release, "start", failing=True)
    assert scenario.modes(lab) == [None] * 3


def once_voters_have_served(lab, release):
    interrupted_at(lab, release, "admit", failing=False)
    assert scenario.wait_until_kafka_is_served(lab) == "voters"


@pytest.mark.parametrize("stop", [after_phase1, in_phase2, in_the_window, once_voters_have_served])
def test_it_is_finished(lab, release, tmp_path, stop):
    stop(lab, release)

    scenario.succeed(lab, "phase2,phase3,verify")
    scenario.succeed(lab, "report", *sites.variables(report_path=f"{tmp_path}/report"))
    assert "the migration is complete" in scenario.succeed(lab, "cleanup")

    scenario.assert_migrated(lab)
    scenario.assert_no_harm(lab)
    assert {event["format"] for event in scenario.journal(lab.dests[0])} == {1, 2}
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["proof"]["holds"]
    assert report["dests"]["dest1"]["changes"][0]["what"].startswith("Backed up zoo.cfg")


@pytest.mark.parametrize("stop", [after_phase1, in_phase2, in_the_window])
def test_it_is_rolled_back(lab, release, stop):
    stop(lab, release)

    assert "nothing has been changed" in scenario.succeed(lab, "rollback")

    for host in lab.dests + lab.brokers:
        assert host.read(host.config_path) == host.server.files[host.config_path]
    lab.client.wait_until_serving(lab.dests)
    assert lab.client.znode(lab.dests[0], "/old-app")
    scenario.assert_no_harm(lab)
