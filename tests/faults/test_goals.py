"""P9: a run exits 0 only if the running servers show that it reached its goal."""

import json
import signal

import pytest
import scenario
import sites
from lab import Host, in_parallel, wait_until

ON_DESTS = "dest1:2181,dest2:2181,dest3:2181"


def configs(lab):
    return [broker.read(broker.config_path) for broker in lab.brokers]


def edit_tasks(path, *commands):
    path.write_text(json.dumps([{"ansible.builtin.shell": command} for command in commands]))
    return sites.variables(roll_edit_tasks=str(path))


def setting(connect):
    return f"sed -i 's|^zookeeper.connect=.*|zookeeper.connect={connect}|' /etc/kafka/server.properties"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("cp /srv/site-template /etc/kafka/server.properties", "rewrote"),
        ("iptables -t nat -A OUTPUT -p tcp --dport 2181 -j DNAT --to {source}", "registered through server 1"),
    ],
    ids=["a template", "addresses that lead to the source"],
)
def test_a_first_broker_that_does_not_move_stops_the_roll(joined, request, command, cause):
    lab, source = joined, joined.sources[0].address
    undo = f"while iptables -t nat -D OUTPUT -p tcp --dport 2181 -j DNAT --to {source}; do :; done"
    request.addfinalizer(lambda: in_parallel(lambda broker: broker.run(undo), lab.brokers))
    for broker in lab.brokers:
        broker.run(f"cp {broker.config_path} /srv/site-template")
        # Not before the restart: the session that it has now may be on IPv6.
        commands = ("ip6tables -A OUTPUT -p tcp --dport 2181 -j REJECT", command.format(source=source))
        sites.change_unit(broker, *(f"ExecStartPre=+/usr/bin/env {each}" for each in commands))
    before = scenario.pids(lab.brokers)

    refusal = scenario.refuse(lab, "phase2")

    assert len(scenario.restarted(lab.brokers, before)) == 1
    assert cause in refusal


def test_a_broker_that_is_put_back_during_the_roll_fails_phase2_but_a_limit_does_not(joined, tmp_path):
    lab = joined
    assert "with 2 left" in scenario.succeed(lab, "phase2", *sites.variables(roll_max_brokers=1))
    (tmp_path / "after.yml").write_text(json.dumps([{"ansible.builtin.shell": setting("source1:2181/kafka")}]))

    refusal = scenario.refuse(lab, "phase2", *sites.variables(roll_after_tasks=str(tmp_path / "after.yml")))

    assert "Phase 2 is not complete" in refusal


@pytest.mark.parametrize(
    "commands", [[setting(ON_DESTS)], [setting(f"{ON_DESTS}/kafka"), "false"]], ids=["no chroot", "a failure"]
)
def test_edit_tasks_that_go_wrong_leave_the_broker_as_it_was(joined, tmp_path, commands):
    lab = joined
    before = configs(lab), scenario.pids(lab.brokers)

    scenario.refuse(lab, "phase2", *edit_tasks(tmp_path / "edit.yml", *commands))

    assert (configs(lab), scenario.pids(lab.brokers)) == before
    assert "restart was interrupted" not in scenario.succeed(lab, "status")


def test_a_broker_that_is_found_restarted_is_no_longer_interrupted(joined, tmp_path):
    lab, broker, connect = joined, joined.brokers[0], f"{ON_DESTS}/kafka"
    # The command ends the call that runs it, so that only the controller could go on to start the broker.
    commands = {"stop_command": "kill -STOP $PPID; systemctl stop kafka; sleep 3; kill -9 $PPID", "start_command": ":"}
    restart = {"step": "restart", "settings": {"zookeeper.connect": connect}}
    run = scenario.start_module(lab, broker, "kafka_rolling_restart", **restart, **commands)
    wait_until(lambda: not broker.pid(), "the broker to stop")
    run.signal_group(signal.SIGKILL)
    run.result()
    broker.start()
    lab.client.wait_until_in_sync(lab.sources[0])
    pid = broker.pid()

    output = scenario.succeed(lab, "phase2", *edit_tasks(tmp_path / "edit.yml", setting(connect)))

    assert "restart was interrupted" not in output
    assert broker.pid() == pid
    scenario.succeed(lab, "phase3")


@pytest.mark.parametrize("stop", ["sleep 20; exit 3", "read answer || exit 3"])
def test_a_brokers_stop_command_that_fails_late_ends_the_run(joined, stop):
    lab = joined
    before = configs(lab), scenario.pids(lab.brokers)
    commands = sites.variables(broker_stop_command=stop, broker_start_command="false", roll_stop_timeout=60)

    assert "The stop command failed with status 3" in scenario.refuse(lab, "phase2", *commands)

    assert (configs(lab), scenario.pids(lab.brokers)) == before


def test_a_dests_stop_command_that_fails_is_heard(fresh):
    commands = sites.variables(dest_stop_command="sleep 1; exit 3", dest_start_command="systemctl start zookeeper")
    in_parallel(lambda dest: sites.change_unit(dest, "Restart=no"), fresh.dests)

    assert "The stop command failed with status 3" in scenario.refuse(fresh, "phase1", *commands)

    assert fresh.client.znode(fresh.dests[0], "/old-app")


def test_an_empty_chain_is_no_fence(promoted, tmp_path):
    lab = promoted
    lab.dests[0].run("iptables -F; ip6tables -F")
    lab.dests[1].run("iptables -D ZK_MIGRATION_FENCE 2")

    scenario.succeed(lab, "report", *sites.variables(report_path=f"{tmp_path}/report"))

    dests = json.loads((tmp_path / "report.json").read_text())["status"]["dests"]
    assert [dest["fenced"] for dest in dests.values()] == [False, False, True]
    assert "dest1, dest2: Its fence is down" in scenario.refuse(lab, "verify")
    scenario.succeed(lab, "phase3,verify")
    scenario.assert_fenced(lab)


def test_the_report_is_written_with_the_source_gone(promoted, tmp_path):
    in_parallel(Host.stop, promoted.sources)

    output = scenario.succeed(promoted, "report", *sites.variables(report_path=f"{tmp_path}/report"))

    proof = json.loads((tmp_path / "report.json").read_text())["proof"]
    assert "division by zero" not in output
    assert not proof["holds"]
    assert "source" in proof["text"]
