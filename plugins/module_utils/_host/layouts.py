"""Where packages and vendors put ZooKeeper and Kafka, and how their JVMs are told from others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

# For a config in each place, where its package keeps the jar. A tarball has it beside the config's directory.
PACKAGED_JARS = {
    "/etc/zookeeper": "usr/share/java",
    "/etc/kafka": "usr/share/java/kafka",
    "/opt/confluent/etc": "opt/confluent/*/share/java/kafka",
}


class Overrides(NamedTuple):
    """What the user says of one server on a host. All that is None is discovered."""

    state_dir: str
    config: str | None = None
    service: str | None = None
    start_command: str | None = None
    stop_command: str | None = None


@dataclass(frozen=True)
class Product:
    name: str
    role: str  # as in the names of variables and journals
    main_classes: tuple[str, ...]
    usual_configs: tuple[str, ...]
    usual_services: tuple[str, ...]


ZOOKEEPER = Product(
    name="ZooKeeper",
    role="dest",
    main_classes=(
        "org.apache.zookeeper.server.quorum.QuorumPeerMain",
        "org.apache.zookeeper.server.ZooKeeperServerMain",
    ),
    usual_configs=(
        "/etc/zookeeper/conf/zoo.cfg",
        "/etc/zookeeper/zoo.cfg",
        "/opt/zookeeper/conf/zoo.cfg",
        "/etc/kafka/zookeeper.properties",
        "/opt/confluent/etc/kafka/zookeeper.properties",
        "/opt/kafka/config/zookeeper.properties",
    ),
    usual_services=("zookeeper", "confluent-zookeeper"),
)
KAFKA = Product(
    name="Kafka",
    role="broker",
    main_classes=("kafka.Kafka", "io.confluent.support.metrics.SupportedKafka"),
    usual_configs=(
        "/etc/kafka/server.properties",
        "/opt/kafka/config/server.properties",
        "/opt/confluent/etc/kafka/server.properties",
    ),
    usual_services=("kafka", "confluent-server", "confluent-kafka"),
)
