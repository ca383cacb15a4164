"""One real ZooKeeper server on loopback."""

import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kazoo.client import KazooClient

LOOPBACK = "127.0.0.1"
MAIN_CLASS = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
QUICK_START = ("-Xmx256m", "-XX:TieredStopAtLevel=1")
PROPERTIES = {
    "zookeeper.admin.enableServer": "false",
    "zookeeper.extendedTypesEnabled": "true",
    "zookeeper.forceSync": "no",
    "zookeeper.skipACL": "yes",
    "znode.container.checkIntervalMs": "100",
}


@contextmanager
def running_server(
    jars: Path, data_dir: Path, properties: dict[str, str], *, quorum: bool = False, jvm_flags: Sequence[str] = ()
) -> Iterator[str]:
    """Yield the client address, and kill the server afterwards. Only a quorum, here of one, can reconfig."""
    client_port, quorum_port, election_port = free_ports(3)
    settings = [f"dataDir={data_dir}", "tickTime=500", "initLimit=10", "syncLimit=5"]
    if quorum:
        (data_dir / "myid").write_text("1")
        member = f"server.1={LOOPBACK}:{quorum_port}:{election_port};{LOOPBACK}:{client_port}"
        settings += ["standaloneEnabled=false", "reconfigEnabled=true", member]
    else:
        settings += [f"clientPort={client_port}", f"clientPortAddress={LOOPBACK}"]
    with launched(jars, data_dir, settings, properties, [*QUICK_START, *jvm_flags]) as server:
        await_serving(server, data_dir, client_port)
        yield f"{LOOPBACK}:{client_port}"


@contextmanager
def launched(
    jars: Path, data_dir: Path, settings: Sequence[str], properties: dict[str, str], jvm_flags: Sequence[str]
) -> Iterator[subprocess.Popen]:
    config = data_dir / "zoo.cfg"
    config.write_text("\n".join(settings))
    flags = [f"-D{name}={value}" for name, value in (PROPERTIES | properties).items()]
    command = ["java", "-XX:+UseSerialGC", *flags, *jvm_flags, "-cp", f"{jars}/*"]
    with (
        (data_dir / "server.out").open("wb") as sink,
        subprocess.Popen([*command, MAIN_CLASS, config], stdout=sink, stderr=sink) as server,
    ):
        try:
            yield server
        finally:
            server.kill()


def await_serving(server: subprocess.Popen, data_dir: Path, client_port: int) -> None:
    deadline = time.monotonic() + 60
    while not _is_serving(client_port):
        assert server.poll() is None and time.monotonic() < deadline, (data_dir / "server.out").read_text()
        time.sleep(0.05)


@contextmanager
def session(address: str) -> Iterator[KazooClient]:
    client = KazooClient(address)
    client.start()
    try:
        yield client
    finally:
        client.stop()
        client.close()


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def _is_serving(port: int) -> bool:
    try:
        with socket.create_connection((LOOPBACK, port), timeout=1) as connection:
            connection.sendall(b"srvr")
            return b"Mode:" in connection.makefile("rb").read()
    except OSError:
        return False
