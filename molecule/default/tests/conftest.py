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
        host = on(server)
        config = host.file(server.config_path)
        return {
            "config": [config.content_string, config.user, config.mode],
            "myid": host.run("cat /var/lib/zookeeper/myid").stdout,
            "pid": host.check_output("systemctl show --value --property=MainPID %s", server.service),
            "firewall": host.check_output("sh -c 'iptables -S; ip6tables -S'"),
            "files": host.run("sh -c 'ls -A /etc/zookeeper /var/lib/zookeeper /etc/kafka'").stdout,
            "journals": host.run("sh -c 'cat /var/lib/zk_migration/*/journal.jsonl'").stdout,
        }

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
