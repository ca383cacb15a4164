"""From a fresh lab under load: what must change nothing, and the ways back."""

import json

import pytest
import scenario


@pytest.fixture(scope="module", autouse=True)
def start(lab, look, notes):
    notes["source"] = look(lab.sources)
    return look(lab.servers)


def assert_is_back(lab, look, start):
    now = look(lab.dests + lab.brokers)
    for name, seen in now.items():
        assert {key: seen[key] for key in ("config", "myid", "firewall")} == {
            key: start[name][key] for key in ("config", "myid", "firewall")
        }
    lab.client.wait_until_serving(lab.dests)
    assert scenario.serving_form(lab) == "voters"
    assert lab.client.znode(lab.dests[0], "/old-app/config")["data"] == "stale"
    assert lab.client.znode(lab.dests[0], "/kafka") is None
    owners = [broker["ephemeralOwner"] for broker in lab.client.registrations(lab.sources[0])["brokers"].values()]
    assert [owner >> 56 in (1, 2, 3) for owner in owners] == [True] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tags", "phase_1"], "There is no tag 'phase_1'. The nearest is phase1."),
        (["--tags", "never"], "There is no tag 'never'."),
        (["--tags", "phase1,rollback"], "Run rollback by itself"),
        (["--tags", "phase1", "--limit", "!dest2"], "--limit leaves out dest2."),
        (["--tags", "phase1", "-e", "zk_migration_dest_group=zk_dset"], "no hosts in the group zk_dset"),
        (["--tags", "phase1", "-e", "zk_migration_dest_confg=/x"], "The nearest is zk_migration_dest_config."),
        (["--tags", "phase1", "-e", "zk_migration_dest_config=/x"], "runs here with /etc/zookeeper/zoo.cfg"),
        (["--tags", "phase1", "-e", "ansible_become=false"], "--become"),
        (["--tags", "phase1", "--skip-tags", "always"], "Leave out --skip-tags"),
        (["--tags", "phase1", "-e", "zk_migration_seal=ture"], "zk_migration_seal is 'ture'. Make it true or false."),
        (["--tags", "rehearse"], "Run --tags phase1 first."),
        (["--tags", "phase2"], "Run --tags phase1 first."),
        (["--tags", "phase3"], "Run --tags phase1 first."),
        (["--tags", "verify"], "Run --tags phase1 first."),
    ],
)
def test_a_wrong_request_is_refused_with_its_fix(lab, arguments, message):
    result = lab.playbook(*arguments)
    assert result.rc != 0
    assert message in result.output


def test_none_of_that_nor_status_preflight_or_check_changes_anything(lab, look, start, tmp_path):
    status = tmp_path / "status.json"
    assert "--tags phase1" in lab.playbook("-e", f"zk_migration_status_file={status}").output
    assert json.loads(status.read_text())["brokers"] == {"on_source": 3, "on_dest": 0}
    scenario.succeed(lab, "preflight")
    assert scenario.changes(scenario.succeed(lab, "phase1", "--check", "--diff")) > 0
    assert look(lab.servers) == start


def test_phase1_moves_old_data_aside_and_a_second_run_changes_nothing(lab, on, look):
    assert "Rehearsal passed" in scenario.succeed(lab, "phase1")

    assert scenario.modes(lab) == ["observer"] * 3
    for dest in lab.dests:
        # T1: the old ensemble's zxids are those of the source's first days.
        assert lab.client.znode(dest, "/old-app") is None
        assert lab.client.znode(dest, "/kafka/cluster/id") == lab.client.znode(lab.sources[0], "/kafka/cluster/id")
        assert on(dest).run("sh -c 'grep -r old-app /var/lib/zookeeper/version-2.original-*'").rc == 0
    joined = look(lab.servers)
    assert scenario.changes(scenario.succeed(lab, "phase1")) == 0
    assert "Run --tags phase2 first." in scenario.refuse(lab, "phase3")
    assert "Brokers to restart: 3" in scenario.succeed(lab, "phase2", "--check")
    scenario.succeed(lab, "rollback", "--check")
    assert look(lab.servers) == joined


def test_rollback_after_phase1(lab, look, start):
    scenario.succeed(lab, "rollback")
    assert_is_back(lab, look, start)
    assert [seen["pid"] for seen in look(lab.brokers).values()] == [start[b.name]["pid"] for b in lab.brokers]


def test_rollback_after_phase2(lab, look, start):
    scenario.succeed(lab, "phase1,phase2")
    scenario.succeed(lab, "rollback")
    assert_is_back(lab, look, start)
    assert scenario.changes(scenario.succeed(lab, "rollback")) == 0
