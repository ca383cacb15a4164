import subprocess
import sys
from pathlib import Path

from lab.places import CHECKOUT


def test_the_request_is_checked_whatever_the_inventorys_first_host_is(tmp_path):
    (tmp_path / "hosts.ini").write_text("switch ansible_connection=not_installed\n")
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", tmp_path / "hosts.ini", "migrate.yml"]
    run = subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert "The inventory has no hosts in the group zk_dest." in run.stdout
