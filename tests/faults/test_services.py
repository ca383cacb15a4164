"""Starts and stops as sites have them: slow, unclean, by commands, and with secrets in them."""

import time

import scenario
import sites
from lab import in_parallel, wait_until

SECRET = "hunter2-in-a-command"
BY_COMMANDS = {
    "broker_start_command": "set -a; . /etc/default/kafka; /opt/kafka/bin/start /etc/kafka/server.properties &",
    "broker_stop_command": "systemctl stop kafka",
    "roll_max_brokers": 1,
}


def test_a_server_that_a_command_starts_outlives_the_ssh_session(joined):
    """The lab has no logind. As it would at logout, this kills all that is in the session's cgroup."""
    lab = joined
    scenario.succeed(lab, "phase2", *sites.variables(**BY_COMMANDS))

    for broker in lab.brokers:
        broker.run("systemctl kill --signal=KILL ssh; systemctl restart ssh")

    time.sleep(1)
    for broker in lab.brokers:
        broker.run("nc -z 127.0.0.1 9092")


def test_a_slow_start_is_not_killed(joined):
    commands = BY_COMMANDS | {"broker_start_command": "sleep 65; systemctl start kafka"}

    assert "1 on the dest" in scenario.succeed(joined, "phase2", *sites.variables(**commands))


def test_the_lock_holds_during_a_slow_start(joined):
    lab, start = (
        joined,
        "touch /srv/site-starting; until test -e /srv/site-go; do sleep 0.1; done; systemctl start kafka",
    )
    commands = sites.variables(**BY_COMMANDS | {"broker_start_command": start})
    first = lab.start_playbook("--tags", "phase2", *commands)
    try:
        is_starting = "test -e /srv/site-starting"
        wait_until(lambda: any(not b.run(is_starting, check=False).returncode for b in lab.brokers), "the start", 120)
        time.sleep(32)
        second = lab.playbook("--tags", "phase1")
    finally:
        in_parallel(lambda broker: broker.run("touch /srv/site-go"), lab.brokers)
        result = first.result()

    assert "Another run is at work: phase2" in second.output
    assert result.rc == 0, result.output


def test_an_unclean_stop_halts_the_roll(joined):
    lab = joined
    for broker in lab.brokers:
        # Kafka takes no notice of this signal, so systemd kills it.
        sites.change_unit(broker, "KillSignal=SIGCONT", "TimeoutStopSec=1")
    before = scenario.pids(lab.brokers)

    refusal = scenario.refuse(lab, "phase2")

    assert len(scenario.restarted(lab.brokers, before)) == 1
    assert "did not shut down cleanly" in refusal
    lab.client.wait_until_in_sync(lab.sources[0], timeout=0)


def test_a_command_and_what_it_prints_reach_no_output_journal_report_or_syslog(joined, tmp_path):
    lab = joined
    fails_once = (
        f"echo {SECRET}; test -e /srv/site-failed || {{ touch /srv/site-failed; exit 1; }}; systemctl start kafka"
    )
    commands = BY_COMMANDS | {"broker_start_command": fails_once, "report_path": f"{tmp_path}/report"}
    in_parallel(lambda broker: broker.run("journalctl --rotate; journalctl --vacuum-time=1s"), lab.brokers)

    output = lab.playbook("--tags", "phase2", "-vvv", *sites.variables(**commands)).output
    output += scenario.succeed(lab, "report", *sites.variables(**commands))

    assert "The start command failed with status 1" in output
    stored = "grep -rah '' /var/lib/zk_migration; journalctl --output=verbose"
    leaks = {
        "output": output,
        "report": (tmp_path / "report.json").read_text(),
        **{broker.name: broker.run(stored, check=False).stdout for broker in lab.brokers},
    }
    assert [place for place, text in leaks.items() if SECRET in text] == []
