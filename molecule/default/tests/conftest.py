import json

import pytest
import testinfra
from lab import Lab, in_parallel
from lab.places import INVENTORY

LAB_DIRECTORY = INVENTORY.parent


@pytest.fixture(scope="session")
def lab():
    return Lab.attach()


@pytest.fixture(scope="session")
def on():
    """A testinfra host, over SSH and as root."""
    return lambda host: testinfra.get_host(
        f"ssh://{host.name}", ssh_config=str(LAB_DIRECTORY / "ssh_config"), sudo=True
    )


@pytest.fixture(scope="session")
def look(on):
    """What a run could have changed on each of some hosts."""

    def at(server):
        commands = {
            "config": f"stat -c '%U %a' {server.config_path}; cat {server.config_path}",
            "myid": "cat /var/lib/zookeeper/myid",
            "pid": f"systemctl show --value --property=MainPID {server.service}",
            "firewall": "iptables -S; ip6tables -S",
            "files": "ls -A /etc/zookeeper /var/lib/zookeeper /etc/kafka",
            "journals": "cat /var/lib/zk_migration/*/journal.jsonl",
        }
        output = on(server).run("sh -c %s", "; printf '\\0'; ".join(commands.values())).stdout
        return dict(zip(commands, output.split("\0"), strict=True))

    return lambda servers: dict(zip((server.name for server in servers), in_parallel(at, servers), strict=True))


@pytest.fixture(scope="session")
def notes():
    """What one step of the scenario saw, for a later one to compare with."""

    class Notes:
        def __setitem__(self, name, value):
            (LAB_DIRECTORY / f"{name}.json").write_text(json.dumps(value))

        def __getitem__(self, name):
            return json.loads((LAB_DIRECTORY / f"{name}.json").read_text())

    return Notes()
