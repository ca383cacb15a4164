"""Where users' installers put a server, and how they run it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Layout:
    service: str
    config_path: str
    data_dir: str
    user: str
    run_by: Literal["unit", "package", "script", "commands"] = "unit"
    """Debian's "package" has a SysV script that systemd wraps. A "script" host has that package and no systemd."""
    mode: int = 0o644
    link: str = ""
    """A symlink through which the server reads its config."""
    lines: tuple[str, ...] = ()
    is_untidy: bool = False
    """Its config is as an editor on Windows might leave it."""
    is_bundled: bool = False
    """It runs from Kafka's jars, with the config that Kafka ships."""
    is_stopped: bool = False


ZOOKEEPER = {
    "plain": Layout("zookeeper", "/etc/zookeeper/zoo.cfg", "/var/lib/zookeeper", "zookeeper"),
    "tarball": Layout("zookeeper", "/opt/zookeeper/conf/zoo.cfg", "/var/lib/zookeeper", "zookeeper", "commands"),
    "bundled": Layout(
        "zookeeper",
        "/opt/kafka/config/zookeeper.properties",
        "/var/lib/zookeeper",
        "kafka",
        is_bundled=True,
        is_stopped=True,
    ),
    "debian": Layout("zookeeper", "/etc/zookeeper/conf/zoo.cfg", "/srv/zookeeper", "zookeeper", "package"),
    # With this dataDir the package's myid, a link to some prose, keeps it from starting.
    "sysv": Layout(
        "zookeeper", "/etc/zookeeper/conf/zoo.cfg", "/var/lib/zookeeper", "zookeeper", "script", is_stopped=True
    ),
    "confluent": Layout(
        "confluent-zookeeper", "/etc/kafka/zookeeper.properties", "/var/lib/zookeeper", "cp-kafka", mode=0o640
    ),
    "linked": Layout(
        "zookeeper",
        "/usr/share/zookeeper/conf/zoo.cfg",
        "/var/lib/zookeeper",
        "zookeeper",
        link="/etc/zookeeper/zoo.cfg",
        lines=("dataLogDir=/var/lib/zookeeper/txnlog",),
        is_untidy=True,
    ),
}
KAFKA = {
    "plain": Layout("kafka", "/etc/kafka/server.properties", "/var/lib/kafka", "kafka"),
    "tarball": Layout("kafka", "/opt/kafka/config/server.properties", "/var/lib/kafka", "kafka", "commands"),
    "confluent": Layout(
        "confluent-server", "/etc/kafka/server.properties", "/var/lib/kafka/data", "cp-kafka", mode=0o640
    ),
    "linked": Layout(
        "kafka",
        "/opt/kafka/config/server.properties",
        "/var/lib/kafka",
        "kafka",
        link="/etc/kafka/server.properties",
        is_untidy=True,
    ),
}
