"""Steps that need no server, run by Ansible itself."""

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
