"""What an installer would put on each host, as a shell script."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from lab import software
from lab.places import as_hosts_see
from lab.spec import Spec

ZOO_CFG = "/etc/zookeeper/zoo.cfg"
SERVER_PROPERTIES = "/etc/kafka/server.properties"
# Everything that an install or a migration changes on a server, as globs below /.
SERVER_FILES = " ".join(
    [
        f"etc/{name} etc/default/{name} etc/systemd/system/{name}.service* opt/{name} var/lib/{name}*"
        for name in ("zookeeper", "kafka")
    ]
    + ["var/lib/zk_migration"]
)


@dataclass(frozen=True)
class Server:
    service: str
    main_class: str
    config_path: str
    java: Path
    jars: Path
    heap: str
    files: dict[str, str]


def server_for(role: str, number: int, spec: Spec) -> Server:
    return _broker(number, spec) if role == "broker" else _zookeeper(role, number, spec)


def write_script(path: str, text: str) -> str:
    return f"mkdir -p {shlex.quote(str(Path(path).parent))}; printf %s {shlex.quote(text)} > {shlex.quote(path)}"


def install_script(server: Server, spec: Spec, extra_jvm_flags: tuple[str, ...] = ()) -> str:
    name = server.service
    flags = [server.heap, "-Dorg.slf4j.simpleLogger.showDateTime=true", *spec.jvm_flags, *extra_jvm_flags]
    archive = software.class_archive(server.jars)
    if archive.exists():
        flags.append(f"-XX:SharedArchiveFile={as_hosts_see(archive)}")
    classpath = f"{as_hosts_see(server.jars)}/*"
    start = f'#!/bin/sh\nexec {server.java} $JVM_FLAGS -cp "{classpath}" {server.main_class} "$1"\n'
    files = server.files | {
        f"/etc/default/{name}": f'JVM_FLAGS="{" ".join(flags)}"\n',
        f"/opt/{name}/bin/start": start,
        f"/etc/systemd/system/{name}.service": _unit(server),
    }
    return "\n".join(
        [
            f"cd /; rm -rf {SERVER_FILES}",
            *(write_script(path, text) for path, text in files.items()),
            f"chmod 755 /opt/{name}/bin/start",
            f"mkdir -p /var/lib/{name}; chown -R {name}: /var/lib/{name} /etc/{name}",
            firewall_script(spec),
            f"systemctl --quiet enable {name}.service",
        ]
    )


def firewall_script(spec: Spec) -> str:
    return "\n".join(
        f"update-alternatives --quiet --set {program} /usr/sbin/{program}-{spec.iptables}"
        for program in ("iptables", "ip6tables")
    )


def _unit(server: Server) -> str:
    return f"""\
[Unit]
Description={server.service}
After=network.target

[Service]
Type=simple
User={server.service}
EnvironmentFile=/etc/default/{server.service}
ExecStart=/opt/{server.service}/bin/start {server.config_path}
Restart=on-failure
SuccessExitStatus=143

[Install]
WantedBy=multi-user.target
"""


def _config(lines: list[str], extra_lines: tuple[str, ...]) -> str:
    replaced = {line.partition("=")[0] for line in extra_lines if "=" in line}
    kept = [line for line in lines if line.partition("=")[0] not in replaced]
    return "\n".join([*kept, *extra_lines, ""])


def _zookeeper(role: str, number: int, spec: Spec) -> Server:
    if role == "source":
        ids = spec.source_ids or tuple(range(1, spec.sources + 1))
        version, extra_lines = spec.source_version, spec.source_lines
    else:
        ids = tuple(range(1, spec.dests + 1))
        version, extra_lines = spec.dest_version, spec.dest_lines
    # With reconfig on, a server wants its client port in its server line.
    client_port = ";2181" if "reconfigEnabled=true" in extra_lines else ""
    lines = [
        "# Time limits, in ticks",
        "tickTime=2000",
        "initLimit=10",
        "syncLimit=5",
        "",
        "dataDir=/var/lib/zookeeper",
        "clientPort=2181",
        "admin.enableServer=false",
        "",
        "# The ensemble",
        *(f"server.{sid}={role}{index}:2888:3888{client_port}" for index, sid in enumerate(ids, start=1)),
    ]
    return Server(
        service="zookeeper",
        main_class="org.apache.zookeeper.server.quorum.QuorumPeerMain",
        config_path=ZOO_CFG,
        java=software.SYSTEM_JAVA,
        jars=software.zookeeper_jars(version),
        heap="-Xms64m -Xmx512m",
        files={ZOO_CFG: _config(lines, extra_lines), "/var/lib/zookeeper/myid": f"{ids[number - 1]}\n"},
    )


def _broker(number: int, spec: Spec) -> Server:
    source = ",".join(f"source{index}:2181" for index in range(1, spec.sources + 1))
    min_isr = min(2, spec.replicas)
    lines = [
        "# This broker",
        f"broker.id={number}",
        *([f"broker.rack={spec.racks[(number - 1) % len(spec.racks)]}"] if spec.racks else []),
        "listeners=PLAINTEXT://:9092",
        f"advertised.listeners=PLAINTEXT://broker{number}:9092",
        "log.dirs=/var/lib/kafka",
        "",
        "# For example: zookeeper.connect=127.0.0.1:3000,127.0.0.1:3001/kafka",
        f"zookeeper.connect={source}{spec.chroot}",
        "",
        "# Durability",
        f"default.replication.factor={spec.replicas}",
        f"min.insync.replicas={min_isr}",
        f"offsets.topic.replication.factor={spec.replicas}",
        f"transaction.state.log.replication.factor={spec.replicas}",
        f"transaction.state.log.min.isr={min_isr}",
        "auto.create.topics.enable=false",
        "",
        "# Sized for a small machine",
        "offsets.topic.num.partitions=3",
        "num.network.threads=1",
        "num.io.threads=2",
        "log.cleaner.dedupe.buffer.size=4194304",
        "group.initial.rebalance.delay.ms=0",
        "controlled.shutdown.retry.backoff.ms=500",
    ]
    return Server(
        service="kafka",
        main_class="kafka.Kafka",
        config_path=SERVER_PROPERTIES,
        java=software.kafka_java(spec.kafka_version),
        jars=software.kafka_jars(spec.kafka_version),
        heap="-Xms192m -Xmx512m",
        files={SERVER_PROPERTIES: _config(lines, spec.broker_lines)},
    )
