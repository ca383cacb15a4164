"""The host from which tests talk to ZooKeeper and Kafka."""

import importlib.resources
import inspect
import json
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from lab import security, software, state
from lab.host import Host
from lab.inside.srvr import LINKS
from lab.installer import write_script
from lab.places import PACKAGE, as_hosts_see

PYTHON = "/usr/local/bin/lab-python"


class Client(Host):
    def python(self, code: str | Callable[..., object], *args: object) -> Any:
        """Runs code here, where kazoo and confluent-kafka are installed. Values travel as JSON.

        A function is called with `args`, and must make its own imports. Text finds them in `args`, and
        sets `result`. Both may use `session(address)`, a context manager for a started KazooClient.
        """
        if isinstance(code, str):
            source = textwrap.dedent(code)
        else:
            source = f"{textwrap.dedent(inspect.getsource(code))}\nresult = {code.__name__}(*args)"
        request = json.dumps({"code": source, "args": args})
        return json.loads(self.run(f"{PYTHON} -m lab.inside.call", stdin=request).stdout)

    def znode(self, server: Host, path: str) -> dict[str, Any] | None:
        """`data`, `children` and the stat's fields (`czxid`, `ephemeralOwner`...), or None if absent."""
        node: dict[str, Any] | None = self._probe("znode", server.address, path)
        return node

    def put_znodes(self, server: Host, data_by_path: dict[str, str]) -> None:
        self._probe("put_znodes", server.address, data_by_path)

    def registrations(self, server: Host) -> dict[str, Any]:
        """`brokers` (the `czxid` and `ephemeralOwner` of each id), `controller` and `controller_epoch`."""
        found: dict[str, Any] = self._probe("registrations", server.address, state.read_spec().chroot)
        return found | {"brokers": {int(broker): stat for broker, stat in found["brokers"].items()}}

    def partitions(self, server: Host) -> dict[str, dict[str, Any]]:
        """The `replicas`, `leader` and `isr` of each partition, by names like "orders-0"."""
        return dict(self._probe("partitions", server.address, state.read_spec().chroot))

    def create_topic(self, name: str, partitions: int = 6, replicas: int = 0, timeout: float = 60) -> None:
        replicas = replicas or state.read_spec().replicas
        self._probe("create_topic", bootstrap_servers(), name, partitions, replicas, timeout)

    def wait_until_serving(self, servers: Sequence[Host], timeout: float = 60) -> None:
        self._probe("wait_until_serving", [server.address for server in servers], timeout)

    def wait_until_in_sync(self, server: Host, timeout: float = 90) -> None:
        """Waits until this ZooKeeper server shows every broker, a controller and full ISRs."""
        spec = state.read_spec()
        broker_ids = list(range(1, spec.brokers + 1))
        self._probe("wait_until_in_sync", server.address, spec.chroot, broker_ids, timeout)

    def elect_preferred_leaders(self, server: Host, timeout: float = 30) -> None:
        self._probe("elect_preferred_leaders", server.address, state.read_spec().chroot, timeout)

    def install(self, *extra_jvm_flags: str) -> None:
        search_path = f"/opt/lab:{as_hosts_see(software.client_libraries())}"
        files = {f"/opt/lab/lab/inside/{file.name}": file.read_text() for file in PACKAGE.glob("inside/*.py")}
        # It has no wheel to install for the image's Python, and is pure Python.
        sasl = (file for file in importlib.resources.files("puresasl").iterdir() if file.name.endswith(".py"))
        files |= {f"/opt/lab/puresasl/{file.name}": file.read_text() for file in sasl}
        files[PYTHON] = f'#!/bin/sh\nPYTHONPATH={search_path} exec python3 "$@"\n'
        self.run("\n".join([*(write_script(*file) for file in files.items()), f"chmod 755 {PYTHON}"]))

    def describe(self, servers: Sequence[Host]) -> None:
        """Tells the code here how to reach these ZooKeeper servers."""
        ports = {server.address: server.ports[0] for server in servers}
        options = security.kazoo_options(state.read_spec().security)
        self.write(LINKS, json.dumps({"ports": ports, "options": options}))

    def _probe(self, name: str, *args: object) -> Any:
        return self.python(f"result = probes.{name}(*args)", *args)


def bootstrap_servers() -> str:
    return ",".join(f"broker{number}:9092" for number in range(1, state.read_spec().brokers + 1))
