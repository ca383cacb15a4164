"""Steps that need no server, run by Ansible itself."""

import json
import re
import subprocess
import sys
from pathlib import Path

from lab.places import CHECKOUT


def output_of(program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    run = subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return run.stdout


def test_the_request_is_checked_whatever_the_inventorys_first_host_is(tmp_path):
    (tmp_path / "hosts.ini").write_text("switch ansible_connection=not_installed\n")
    output = output_of("ansible-playbook", "-i", tmp_path / "hosts.ini", "migrate.yml")
    assert "The inventory has no hosts in the group zk_dest." in output


def test_a_module_runs_as_an_ad_hoc_command_which_has_no_tags(tmp_path):
    module, options = "kafka_ops.zk_migration.kafka_rolling_restart", f"config={tmp_path}/none state_dir={tmp_path}"
    assert f"There is no file {tmp_path}/none." in output_of("ansible", "localhost", "-m", module, "-a", options)


def test_a_template_need_have_a_value_only_on_the_hosts_that_use_it(tmp_path):
    (tmp_path / "hosts.ini").write_text("other\n[zk_dest]\ndest\n[kafka_brokers]\nbroker\n")
    tasks = [
        {
            "name": name,
            "kafka_ops.zk_migration.migration_step": {"call": "cutover.take_stock"},
            "ignore_errors": True,
            "throttle": 1,
            "vars": {f"zk_migration_{name}": "{{ nowhere }}"},
        }
        for name in ("dest_address", "broker_config", "roll_settings", "state_dir")
    ]
    (tmp_path / "site.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    output = output_of("ansible-playbook", "-i", tmp_path / "hosts.ini", tmp_path / "site.yml")
    failed = [sorted(re.findall(r"fatal: \[(\w+)\].*nowhere", task)) for task in output.split("\nTASK [")[1:]]
    assert failed == [["dest"], ["broker"], ["broker"], ["broker", "dest"]]
