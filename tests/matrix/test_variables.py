"""The same variables give the same run, wherever Ansible lets a user set them."""

import json
from contextlib import contextmanager

import pytest
import scenario
from lab.places import CHECKOUT
from matrix.migration import spec

PLACES = ["-e", "group_vars", "import_playbook", "a survey in AWX"]
STATE_DIR = "/srv/site-state"


@contextmanager
def set_in(place, lab, directory, **values):
    """Yields a function that runs the playbook with these tags."""
    variables = {f"zk_migration_{name}": value for name, value in values.items()}
    as_texts = {name: ", ".join(each) if isinstance(each, list) else str(each) for name, each in variables.items()}
    arguments, playbook, group_vars = [], "migrate.yml", lab.inventory.with_name("group_vars") / "all.json"
    if place == "-e":
        arguments = ["-e", " ".join(f"{name}='{text}'" for name, text in as_texts.items())]
    elif place == "group_vars":
        group_vars.write_text(json.dumps(variables))
    elif place == "import_playbook":
        playbook = directory / "site.yml"
        playbook.write_text(json.dumps([{"import_playbook": str(CHECKOUT / "migrate.yml"), "vars": variables}]))
    else:
        # AWX hands the answers over in a file, as texts, with an empty one for a question that was left open.
        (directory / "extravars").write_text(json.dumps(as_texts | {"zk_migration_stopped_writers": ""}))
        arguments = ["-e", f"@{directory}/extravars"]
    try:
        yield lambda tags: lab.playbook("--tags", tags, *arguments, playbook=playbook)
    finally:
        group_vars.unlink(missing_ok=True)


@pytest.mark.parametrize("place", PLACES)
def test_each_place_gives_the_same_run(lab, tmp_path, place):
    lab.reset(spec(brokers=2))
    lab.client.create_topic("scratch", partitions=2, replicas=1)
    line = "zookeeper.connect={{ kafka_roll_settings['zookeeper.connect'] }}\n# by the user's task"
    edit = {"path": lab.brokers[0].config_path, "regexp": "^zookeeper.connect=", "line": line}
    (tmp_path / "edit.yml").write_text(json.dumps([{"ansible.builtin.lineinfile": edit}]))
    values = {
        "state_dir": STATE_DIR,
        "seal": False,
        "excused_topics": ["scratch", "another"],
        "roll_edit_tasks": str(tmp_path / "edit.yml"),
        "status_file": str(tmp_path / "status.json"),
    }

    for mistake, message in (({"sael": False}, "The nearest is zk_migration_seal."), ({"seal": "flase"}, "is 'flase'")):
        with set_in(place, lab, tmp_path, **values | mistake) as run:
            result = run("phase1")
        assert (result.rc != 0, message in result.output, scenario.changes(result.output)) == (True, True, 0)
    with set_in(place, lab, tmp_path, **values) as run:
        result = run("phase1,phase2,phase3,verify")

    assert result.rc == 0, result.output
    assert "Excused: another, scratch." in result.output
    status = json.loads((tmp_path / "status.json").read_text())
    assert (status["next"], status["brokers"]["on_dest"], status["source"]["sealed"]) == ("cleanup", 2, False)
    assert all("# by the user's task" in broker.read(broker.config_path) for broker in lab.brokers)
    for host in lab.dests + lab.brokers:
        host.run(f"test -s {STATE_DIR}/{host.role}/journal.jsonl && ! test -e /var/lib/zk_migration/{host.role}")
