"""The playbook, on a real ZooKeeper and fake brokers. Needs no lab."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import poll
from roll.fake_brokers import FATAL_SETTING, fake_brokers
from unit.kafka.fake_kafka import FakeKafka, placement

SETTINGS = {"num.io.threads": 4}


@pytest.fixture
def brokers(tmp_path):
    with fake_brokers(FakeKafka(set(range(1, 7)), placement(6, 60)), tmp_path) as running:
        yield running


def roll(brokers, *arguments, rc=0, **options):
    variables = {
        name if name == "playbook" else f"zk_migration_{name}": value
        for name, value in {"roll_max_parallel": 2, "roll_settings": SETTINGS, **options}.items()
    }
    result = brokers.playbook(*arguments, **variables)
    assert (result.returncode != 0) == bool(rc), result.stdout
    return result.stdout


def tasks_file(path, *tasks):
    path.write_text(json.dumps(tasks))
    return str(path)


def set_host_variables(brokers, host, **variables):
    (brokers.directory / "host_vars").mkdir(exist_ok=True)
    (brokers.directory / "host_vars" / f"{host}.json").write_text(json.dumps(variables))


def test_check_mode_prints_the_plan_and_writes_nothing(brokers):
    output = roll(brokers, "--check")
    assert "  1. b4\n  2. b2, b5\n  3. b3, b6\n  4. b1\n" in output
    assert brokers.events == []
    assert {path.name for path in brokers.directory.glob("b?/*")} == {"server.properties"}


def test_a_paced_roll_is_finished_by_later_runs_and_shows_no_secret(brokers):
    settings = {"ssl.key.password": "hunter2"}
    output = roll(brokers, "-vvv", "--diff", roll_settings=settings, roll_max_brokers=1)
    assert "stopped early, as asked, with 5 left" in output
    assert "hunter2" not in output
    assert "skipping" not in roll(brokers, roll_settings=settings, roll_edit_tasks="")
    assert "No broker needs a restart" in roll(brokers, roll_settings=settings)
    assert sorted(brokers.stops()) == [1, 2, 3, 4, 5, 6]
    assert "ssl.key.password=hunter2" in brokers.config(1).read_text()


def test_the_stop_file_ends_a_roll_with_no_settings_and_the_next_run_goes_on(brokers, tmp_path):
    touch = {"ansible.builtin.file": {"path": str(tmp_path / "b1/roll/stop"), "state": "touch"}}
    before = tasks_file(tmp_path / "before.yml", touch)
    assert "with 5 left" in roll(brokers, roll_settings={}, roll_before_tasks=before)
    assert "This finishes the roll" in roll(brokers, roll_settings={})
    assert sorted(brokers.stops()) == [1, 2, 3, 4, 5, 6]


def test_the_users_tasks_run_around_the_restart_and_make_the_edit(brokers, tmp_path):
    def note(word):
        return {"ansible.builtin.shell": f"echo {word} {{{{ inventory_hostname }}}} >> {tmp_path}/notes"}

    edit = {"ansible.builtin.shell": "echo 'num.io.threads : 4' >> {{ zk_migration_broker_config }}"}
    roll(
        brokers,
        roll_max_brokers=1,
        roll_before_tasks=tasks_file(tmp_path / "before.yml", note("before")),
        roll_edit_tasks=tasks_file(tmp_path / "edit.yml", note("edit"), edit),
        roll_after_tasks=tasks_file(tmp_path / "after.yml", note("after")),
    )
    assert (tmp_path / "notes").read_text() == "before b4\nedit b4\nafter b4\n"
    assert brokers.config(4).read_text().endswith("\nnum.io.threads : 4\n")
    assert brokers.events == [("stop", 4), ("start", 4)]


def test_a_task_of_the_users_that_fails_on_one_broker_ends_the_roll(brokers, tmp_path):
    after = tasks_file(tmp_path / "after.yml", {"ansible.builtin.assert": {"that": "inventory_hostname != 'b5'"}})
    roll(brokers, roll_after_tasks=after, rc=2)
    assert sorted(brokers.stops()) == [2, 4, 5]


def test_a_failed_start_is_undone_and_ends_the_roll(brokers):
    original = brokers.config(4).read_bytes()
    output = roll(brokers, roll_settings={FATAL_SETTING: True}, rc=2)
    assert "b4: Kafka failed to start" in output
    assert brokers.events == [("stop", 4), ("start", 4), ("start", 4)]
    assert brokers.config(4).read_bytes() == original


def test_when_one_stop_fails_the_rest_of_the_batch_is_started_again(brokers):
    set_host_variables(brokers, "b5", zk_migration_broker_stop_command="echo no pid file; false")
    assert "The stop command failed with status 1" in roll(brokers, rc=2)
    assert brokers.events == [("stop", 4), ("start", 4), ("stop", 2), ("start", 2)]
    assert "num.io.threads" not in brokers.config(5).read_text()


def started_late(output):
    """The hosts whose start took a second call."""
    tasks = re.findall(r"slow to shut down\].*?\n\n", output, re.DOTALL)
    return re.findall(r"changed: \[(\w+)\]", "".join(tasks))


def test_a_prompt_shutdown_takes_one_call_to_start(brokers):
    output = roll(brokers, roll_max_brokers=3)
    assert (output.count("Start Kafka once"), started_late(output)) == (2, [])


def test_a_slow_shutdown_keeps_no_other_broker_down_even_with_one_fork(brokers, tmp_path):
    hold = f"timeout 120 sh -c 'until test -e {tmp_path}/started; do sleep 0.1; done'"
    stop = f"{hold}; echo stop 2 > {tmp_path}/commands"
    set_host_variables(brokers, "b2", zk_migration_broker_stop_command=stop)
    start = f"echo start 5 > {tmp_path}/commands; (sleep 3; touch {tmp_path}/started) &"
    set_host_variables(brokers, "b5", zk_migration_broker_start_command=start)
    assert started_late(roll(brokers, "--forks", "1")) == ["b2"]
    assert brokers.events[2:6] == [("stop", 5), ("start", 5), ("stop", 2), ("start", 2)]
    assert sorted(brokers.stops()) == [1, 2, 3, 4, 5, 6]


def test_a_shutdown_that_never_ends_fails_the_run_and_is_left_alone(brokers):
    set_host_variables(brokers, "b2", zk_migration_broker_stop_command="true")
    assert "b2 did not stop within" in roll(brokers, roll_stop_timeout=1, rc=2)
    assert brokers.events[2:] == [("stop", 5), ("start", 5)]


def test_a_fault_between_the_stop_and_the_start_leaves_no_broker_down(brokers):
    set_host_variables(brokers, "b5", zk_migration_tls_ca_file="/nonexistent")
    assert "zk_migration_tls_ca_file is not the path of a file" in roll(brokers, rc=2)
    assert sorted(brokers.events[2:]) == [("start", 2), ("start", 5), ("stop", 2), ("stop", 5)]


def test_a_run_waits_for_another_runs_call_on_a_host(brokers, tmp_path):
    start = f"touch {tmp_path}/starting; sleep 10; echo start 4 > {tmp_path}/commands"
    set_host_variables(brokers, "b4", zk_migration_broker_start_command=start)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(roll, brokers, roll_max_brokers=1)
        assert poll((tmp_path / "starting").exists, 60)
        assert "Brokers to restart: 5." in roll(brokers, "--check")
        first.result()


def test_an_unreachable_host_stops_the_roll_unless_it_is_excused(brokers):
    set_host_variables(
        brokers, "b1", ansible_connection="ssh", ansible_host="127.0.0.1", ansible_ssh_executable=unreachable(brokers)
    )
    assert "b1 cannot be inspected" in roll(brokers, rc=2)
    assert brokers.events == []
    roll(brokers, excused_brokers=["b1"])
    assert sorted(brokers.stops()) == [2, 3, 4, 5, 6]


def unreachable(brokers):
    """A fake ssh that fails as the real one does."""
    program = brokers.directory / "fake-ssh"
    program.write_text("#!/bin/sh\necho No route to host >&2; exit 255\n")
    program.chmod(0o755)
    return str(program)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"broker_group": "kafka"}, "no hosts in a group kafka"),
        ({"roll_max_parallel": 0}, "zk_migration_roll_max_parallel must be 1 or more"),
        ({"roll_after_tasks": "missing.yml"}, "Correct zk_migration_roll_after_tasks"),
        ({"roll_settings": "a=b"}, "must be a dictionary"),
        ({"broker_config": "/nonexistent"}, "Correct zk_migration_broker_config"),
    ],
)
def test_a_mistake_is_named_before_anything_stops(brokers, options, message):
    assert message in roll(brokers, rc=2, **options)
    assert brokers.events == []


def test_imported_twice_it_runs_only_under_the_chosen_tag_and_with_its_own_variables(brokers, tmp_path):
    def imported(tag, **variables):
        given = {f"zk_migration_roll_{name}": value for name, value in variables.items()}
        return {"import_playbook": "kafka_ops.zk_migration.rolling_restart", "tags": ["never", tag], "vars": given}

    playbook = tasks_file(
        tmp_path / "twice.yml",
        imported("first", settings={"log.dirs": "/moved"}, max_brokers=2),
        imported("second", settings={"log.dirs": None}, max_brokers=1),
    )

    assert "TASK" not in brokers.playbook(playbook=playbook).stdout
    assert brokers.playbook("-t", "first", playbook=playbook).stdout.count("PLAY [Restart a batch") == 3
    assert [b for b in range(1, 7) if "log.dirs=/moved" in brokers.config(b).read_text()] == sorted(brokers.stops())
    assert brokers.playbook("-t", "second", playbook=playbook).returncode == 0
    assert sum("log.dirs" not in brokers.config(broker).read_text() for broker in range(1, 7)) == 1
    assert len(brokers.stops()) == 3


def module_alone(brokers, hosts="kafka_brokers", *arguments, serial=1, **options):
    task = {"kafka_ops.zk_migration.kafka_rolling_restart": options}
    play = {"hosts": hosts, "serial": serial, "gather_facts": False, "tasks": [task]}
    return brokers.playbook(*arguments, playbook=tasks_file(brokers.directory / "alone.yml", play))


def test_the_module_alone_restarts_one_broker_after_another_and_can_revert(brokers):
    original, restart = brokers.config(2).read_bytes(), {"step": "restart", "settings": SETTINGS}

    assert module_alone(brokers, settings=SETTINGS).returncode == 0
    assert "changed: [b2]" in module_alone(brokers, "b2", "--check", **restart).stdout
    assert "Give it serial: 1" in module_alone(brokers, serial=2, **restart).stdout
    assert brokers.events == []

    assert module_alone(brokers, "b1:b2", **restart).returncode == 0
    assert "changed: [" not in module_alone(brokers, "b1:b2", **restart).stdout
    assert brokers.events == [("stop", 1), ("start", 1), ("stop", 2), ("start", 2)]

    assert module_alone(brokers, "b2", **restart, revert=True).returncode == 0
    assert brokers.config(2).read_bytes() == original


def test_the_module_alone_refuses_while_another_broker_is_down_and_undoes_a_failed_start(brokers):
    original = brokers.config(2).read_bytes()
    assert (
        "b2: Kafka failed to start" in module_alone(brokers, "b2", step="restart", settings={FATAL_SETTING: 1}).stdout
    )
    assert brokers.config(2).read_bytes() == original

    brokers.stop(3)
    assert "Broker 3 is dead" in module_alone(brokers, "b2", step="restart").stdout
    assert brokers.stops() == [2]


def test_a_broker_that_is_slow_to_register_is_waited_for(brokers):
    brokers.restart_seconds = 27
    assert "Brokers restarted: 1" in roll(brokers, roll_max_brokers=1)
    assert brokers.events == [("stop", 4), ("start", 4)]
