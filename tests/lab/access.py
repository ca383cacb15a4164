"""How Ansible gets in: the SSH key and config, and the inventories."""

import json
import shlex

from lab import software, state
from lab.containers import container_name
from lab.engine import docker_command
from lab.machine import install_missing, run
from lab.places import INVENTORY, INVENTORY_WITHOUT_SOURCE, STATE, as_hosts_see

KEY = STATE / "id_ed25519"
SSH_CONFIG = INVENTORY.with_name("ssh_config")


def create_key() -> None:
    install_missing(ssh="openssh-client")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", KEY)


def public_key() -> str:
    return KEY.with_suffix(".pub").read_text()


def write_inventories(groups: dict[str, list[str]]) -> None:
    group_vars = INVENTORY.with_name("group_vars")
    group_vars.mkdir(parents=True, exist_ok=True)
    sections = {group: "\n".join([f"[{group}]", *hosts, ""]) for group, hosts in groups.items()}
    INVENTORY.write_text("\n".join(sections.values()))
    del sections["zk_source"]
    INVENTORY_WITHOUT_SOURCE.write_text("\n".join(sections.values()))
    SSH_CONFIG.write_text(_ssh_config())
    python = state.read_spec().hosts_python
    connection = {
        "ansible_become": True,
        "ansible_pipelining": True,
        "ansible_python_interpreter": str(as_hosts_see(software.python(python))) if python else "/usr/bin/python3",
        "ansible_ssh_args": "-o ControlMaster=auto -o ControlPersist=10m",
        "ansible_ssh_common_args": shlex.join(["-F", str(SSH_CONFIG)]),
    }
    settings = "---\n" + "".join(f"{name}: {json.dumps(value)}\n" for name, value in connection.items())
    # Not in all.yml, which would apply to plays on the controller too.
    for group in groups:
        (group_vars / f"{group}.yml").write_text(settings)


def _ssh_config() -> str:
    return f"""\
Host *
    User ops
    IdentityFile "{KEY}"
    IdentitiesOnly yes
    KexAlgorithms curve25519-sha256
    StrictHostKeyChecking no
    UserKnownHostsFile /dev/null
    LogLevel ERROR
    ProxyCommand {shlex.join(docker_command())} exec -i {container_name("%h")} nc -N 127.0.0.1 22
"""
