"""The servers' config files."""

from lab import containers, security
from lab.layouts import Layout
from lab.spec import Spec


def zoo_cfg(role: str, number: int, spec: Spec, layout: Layout) -> str:
    extra_lines = spec.source_lines if role == "source" else spec.dest_lines
    client_port, quorum_port, election_port = ports(role, spec)
    alone = [
        f"dataDir={layout.data_dir}",
        f"{'secureClientPort' if 'tls' in spec.security else 'clientPort'}={client_port}",
        "admin.enableServer=false",
        *security.zookeeper_lines(spec.security),
        *layout.lines,
    ]
    # As Kafka ships it: no ensemble, and no time limits.
    if layout.is_bundled:
        return _config([*alone, "maxClientCnxns=0"], extra_lines, layout)
    members = []
    for index, server_id in enumerate(ids(role, spec), start=1):
        host = "0.0.0.0" if spec.addressing == "wildcard" and index == number else _host(f"{role}{index}", spec)
        is_observer = role == "source" and index > spec.sources - spec.source_observers
        # With reconfig on, a server wants its client port in its server line.
        ending = ":observer" * is_observer + f";{client_port}" * ("reconfigEnabled=true" in extra_lines)
        members.append(f"server.{server_id}={host}:{quorum_port}:{election_port}{ending}")
    limits = ["# Time limits, in ticks", "tickTime=2000", "initLimit=10", "syncLimit=5"]
    return _config([*limits, "", *alone, "", "# The ensemble", *members], extra_lines, layout)


def server_properties(number: int, spec: Spec, layout: Layout) -> str:
    min_isr = min(2, spec.replicas)
    lines = [
        "# This broker",
        f"broker.id={number}",
        *([f"broker.rack={spec.racks[(number - 1) % len(spec.racks)]}"] if spec.racks else []),
        "listeners=PLAINTEXT://:9092",
        f"advertised.listeners=PLAINTEXT://broker{number}:9092",
        f"log.dirs={layout.data_dir}",
        "",
        "# For example: zookeeper.connect=127.0.0.1:3000,127.0.0.1:3001/kafka",
        f"zookeeper.connect={source_connect(spec)}",
        *security.broker_lines(spec.security),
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
    return _config(lines, spec.broker_lines, layout)


def source_connect(spec: Spec) -> str:
    hosts = (_host(f"source{index}", spec) for index in range(1, spec.sources + 1))
    return ",".join(f"{host}:{spec.source_ports[0]}" for host in hosts) + spec.chroot


def ids(role: str, spec: Spec) -> tuple[int, ...]:
    if role == "source":
        return spec.source_ids or tuple(range(1, spec.sources + 1))
    return tuple(range(1, spec.dests + 1))


def ports(role: str, spec: Spec) -> tuple[int, int, int]:
    return spec.source_ports if role == "source" else spec.dest_ports


def _host(name: str, spec: Spec) -> str:
    return f"[{containers.ipv6_address(name)}]" if spec.addressing == "ipv6" else name


def _config(lines: list[str], extra_lines: tuple[str, ...], layout: Layout) -> str:
    replaced = {line.partition("=")[0] for line in extra_lines if "=" in line}
    kept = [*(line for line in lines if line.partition("=")[0] not in replaced), *extra_lines]
    if not layout.is_untidy:
        return "\n".join([*kept, ""])
    spelt = (line if line.startswith("#") else line.replace("=", " : ", 1).replace(",", ",\\\r\n  ") for line in kept)
    repeated = ["zookeeper.connect=localhost:2181" if "broker.id" in "".join(kept) else "tickTime=1"]
    return "\r\n".join(["! Géré à la main", *repeated, *spelt])
