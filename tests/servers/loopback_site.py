"""A real source and its observers on loopback, and Kafka's znodes to fill them with."""

import json
import re
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from subprocess import Popen

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.ensemble import Ensembles
from kazoo.client import KazooClient
from lab.software import zookeeper_jars
from servers.standalone import LOOPBACK, QUICK_START, await_serving, free_ports, launched

DEST_VERSION = "3.8.6"
# With no sync from the leader's logs, a new observer gets a snapshot.
PROPERTIES = {"zookeeper.skipACL": "no", "zookeeper.snapshotSizeFactor": "-1"}


@dataclass
class Server:
    id: int
    version: str
    directory: Path
    jvm_flags: Sequence[str]
    ports: Sequence[int]
    members: list[str] = field(default_factory=list)
    running: ExitStack = field(default_factory=ExitStack)
    process: Popen | None = None

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(LOOPBACK, self.ports[0])

    def line(self, role: str) -> str:
        return f"server.{self.id}={LOOPBACK}:{self.ports[1]}:{self.ports[2]}:{role}"

    def launch(self) -> None:
        self.directory.mkdir(exist_ok=True)
        (self.directory / "myid").write_text(str(self.id))
        settings = [f"dataDir={self.directory}", f"clientPort={self.ports[0]}", f"clientPortAddress={LOOPBACK}"]
        settings += ["tickTime=2000", "initLimit=30", "syncLimit=10", *self.members]
        jars = zookeeper_jars(self.version)
        self.process = self.running.enter_context(launched(jars, self.directory, settings, PROPERTIES, self.jvm_flags))

    def stop(self) -> None:
        self.running.close()
        self.process = None

    def srvr(self, key: str) -> str:
        with socket.create_connection(self.endpoint) as connection, connection.makefile() as answer:
            connection.sendall(b"srvr")
            return re.search(f"^{key}: (.*)$", answer.read(), re.MULTILINE)[1]

    def requests(self) -> int:
        return int(self.srvr("Received"))


@dataclass
class Site:
    sources: list[Server]
    dests: list[Server]

    @property
    def ensembles(self) -> Ensembles:
        """The leader first, as the survey has them."""
        source = [self.leader, *(each for each in self.sources if each is not self.leader)]
        endpoints = ([each.endpoint for each in servers] for servers in (source, self.dests))
        return Ensembles(*endpoints, [each.id for each in self.dests], "/kafka")

    @property
    def leader(self) -> Server:
        return next(each for each in self.sources if each.srvr("Mode") == "leader")

    def promote(self) -> None:
        for dest in self.dests:
            dest.stop()
            dest.members = [each.line("participant") for each in self.dests]
        start(self.dests)


@contextmanager
def running_site(
    directory: Path, source_version: str, *, sources: int = 2, dests: int = 2, jvm_flags: Sequence[str] = QUICK_START
) -> Iterator[Site]:
    """The source runs. The dests are yet to be started, and then observe it."""
    ports = batched(free_ports(3 * (sources + dests)), 3, strict=True)

    def servers(ids: range, version: str) -> list[Server]:
        return [Server(number, version, directory / str(number), jvm_flags, next(ports)) for number in ids]

    site = Site(servers(range(1, 1 + sources), source_version), servers(range(11, 11 + dests), DEST_VERSION))
    voters = [each.line("participant") for each in site.sources]
    with ExitStack() as stack:
        for server in site.sources + site.dests:
            stack.callback(server.stop)
            server.members = voters if server in site.sources else [*voters, server.line("observer")]
        start(site.sources)
        yield site


def start(servers: Sequence[Server]) -> None:
    """Those that are stopped."""
    for server in servers:
        if not server.process:
            server.launch()
    for server in servers:
        await_serving(server.process, server.directory, server.ports[0])


def finished[T](call: Callable[[], T], said: Callable[[str], object] = str) -> T:
    """Over as many calls as it takes, as in a run."""
    while True:
        try:
            return call()
        except StillWaiting as waiting:
            said(str(waiting))


def kafka_znodes(count: int, chroot: str = "/kafka") -> Iterator[tuple[str, bytes]]:
    """About so many, parents first. Topics have 1 to 50 partitions, each with three replicas."""
    parents = ("", "/brokers", "/brokers/ids", "/brokers/topics", "/config", "/config/topics")
    yield from ((chroot + path, b"") for path in parents)
    number = 0
    while count > 0:
        partitions = (1, 3, 6, 12, 24, 50)[number % 6]
        replicas = {each: [(number + each + rack) % 300 for rack in range(3)] for each in range(partitions)}
        topic = f"{chroot}/brokers/topics/team.events-{number}"
        yield f"{chroot}/config/topics/team.events-{number}", _json(version=1, config={"retention.ms": "86400000"})
        yield topic, _json(version=3, partitions=replicas, adding_replicas={}, removing_replicas={})
        yield f"{topic}/partitions", b""
        for partition, isr in replicas.items():
            state = _json(controller_epoch=7, leader=isr[0], version=1, leader_epoch=31, isr=isr)
            yield f"{topic}/partitions/{partition}", b""
            yield f"{topic}/partitions/{partition}/state", state
        number, count = number + 1, count - 3 - 2 * partitions


def tenant_znodes(count: int, root: str = "/tenant") -> Iterator[tuple[str, bytes]]:
    """Parents first, each with up to 200 children."""
    yield root, b""
    for number in range(count):
        parent = f"{root}/{number // 200}"
        yield (f"{parent}/item-{number}", b"x" * 100) if number % 200 else (parent, b"")


def fill(client: KazooClient, znodes: Iterable[tuple[str, bytes]]) -> int:
    count = 0
    for some in batched(znodes, 500, strict=False):
        transaction = client.transaction()
        for path, data in some:
            transaction.create(path, data)
        assert transaction.commit() == [path for path, _ in some]
        count += len(some)
    return count


def _json(**fields: object) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()
