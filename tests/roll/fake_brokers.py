"""Fake brokers on this machine, which keep a fake cluster's znodes in a real ZooKeeper.

Each is a process with the command line of Kafka's JVM. Their start and stop commands write to a pipe, which
a thread here serves.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from kazoo.client import KazooClient
from lab.places import CHECKOUT
from lab.software import zookeeper_jars
from servers.standalone import running_server, session
from unit.kafka.fake_kafka import CHROOT, FakeKafka

ZOOKEEPER_VERSION = "3.9.6"
FATAL_SETTING = "fake.exit.at.start"


class FakeBrokers:
    def __init__(self, kafka: FakeKafka, directory: Path, address: str, client: KazooClient) -> None:
        self.kafka = kafka
        self.directory = directory
        self.zookeeper = address + CHROOT
        self.client = client
        self.restart_seconds = 0.0
        """A third of it for the shutdown, and the rest until the broker is back in its ISRs."""
        self.events: list[tuple[str, int]] = []
        self._processes: dict[int, subprocess.Popen] = {}
        self._acting = threading.Lock()
        self._pipe = directory / "commands"
        os.mkfifo(self._pipe)
        self._write("create", kafka.znodes())
        for broker in kafka.live:
            self.config(broker).parent.mkdir()
            settings = {"broker.id": broker, "zookeeper.connect": self.zookeeper, "min.insync.replicas": 2}
            lines = [f"{key}={value}\n" for key, value in (settings | {"log.dirs": directory}).items()]
            self.config(broker).write_text("".join(lines))
            self._spawn(broker)
        self._write_inventory()

    def config(self, broker: int) -> Path:
        return self.directory / f"b{broker}" / "server.properties"

    def stops(self) -> list[int]:
        return [broker for verb, broker in self.events if verb == "stop"]

    def playbook(
        self, *arguments: str, playbook: Path | str = "kafka_ops.zk_migration.rolling_restart", **variables
    ) -> subprocess.CompletedProcess[str]:
        program = Path(sys.executable).with_name("ansible-playbook")
        command = [program, "-i", self.directory / "hosts.json", playbook, "-e", json.dumps(variables)]
        return subprocess.run(
            [*command, *arguments],
            cwd=CHECKOUT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def stop(self, broker: int) -> None:
        def exit_() -> None:
            self.client.delete(self.kafka.registration_znode(broker)[0])
            self._processes.pop(broker).communicate()

        self._after(1 / 6, lambda: self._publish(map(self.kafka.state_znode, self.kafka.stop(broker))))
        self._after(1 / 3, exit_)

    def start(self, broker: int) -> None:
        self._spawn(broker)
        if FATAL_SETTING in self.config(broker).read_text():
            threading.Timer(2, self._processes.pop(broker).communicate).start()
            return

        rejoined: list[tuple[str, bytes]] = []

        def recover() -> None:
            """Well ahead, or working these out would make the restart last longer than it is said to."""
            self.kafka.live.add(broker)
            rejoined.extend(map(self.kafka.state_znode, self.kafka.catch_up(broker)))

        self._after(1 / 6, recover)
        self._after(1 / 2, lambda: self.client.create(*self.kafka.registration_znode(broker)))
        self._after(2 / 3, lambda: self._publish(rejoined))

    @contextmanager
    def serving(self) -> Iterator[None]:
        def serve() -> None:
            while words := pipe.readline().decode().split():
                self.events.append((words[0], int(words[1])))
                getattr(self, words[0])(int(words[1]))

        with self._pipe.open("r+b", buffering=0) as pipe:
            thread = threading.Thread(target=serve)
            thread.start()
            try:
                yield
            finally:
                self._pipe.write_text("\n")
                thread.join()
                for process in self._processes.values():
                    process.communicate()

    def _after(self, share_of_a_restart: float, action: Callable[[], None]) -> None:
        def act() -> None:
            with self._acting:
                action()

        if self.restart_seconds:
            threading.Timer(share_of_a_restart * self.restart_seconds, act).start()
        else:
            act()

    def _spawn(self, broker: int) -> None:
        """It lives until its input is closed."""
        argv = ["java", "-c", "read _", "kafka.Kafka", self.config(broker)]
        self._processes[broker] = subprocess.Popen(argv, executable="/bin/sh", stdin=subprocess.PIPE)

    def _publish(self, states: Iterable[tuple[str, bytes]]) -> None:
        self._write("set_data", [*states, self.kafka.controller_znode()])

    def _write(self, verb: str, znodes: Iterable[tuple[str, bytes]]) -> None:
        left = iter(znodes)
        while some := list(islice(left, 1000)):
            transaction = self.client.transaction()
            for path, data in some:
                getattr(transaction, verb)(path, data)
            assert not any(isinstance(result, Exception) for result in transaction.commit())

    def _write_inventory(self) -> None:
        hosts = {
            f"b{broker}": {
                "zk_migration_broker_config": str(self.config(broker)),
                "zk_migration_state_dir": str(self.config(broker).parent),
                "zk_migration_broker_start_command": f"echo start {broker} > {self._pipe}",
                "zk_migration_broker_stop_command": f"echo stop {broker} > {self._pipe}",
            }
            for broker in sorted(self.kafka.live)
        }
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        inventory = {"kafka_brokers": {"hosts": hosts, "vars": local}}
        (self.directory / "hosts.json").write_text(json.dumps(inventory))


@contextmanager
def fake_brokers(kafka: FakeKafka, directory: Path) -> Iterator[FakeBrokers]:
    data = directory / "zookeeper"
    data.mkdir()
    flags = ["-Xmx2g", "-XX:TieredStopAtLevel=4"]
    with (
        running_server(zookeeper_jars(ZOOKEEPER_VERSION), data, {}, jvm_flags=flags) as address,
        session(address) as client,
    ):
        brokers = FakeBrokers(kafka, directory, address, client)
        with brokers.serving():
            yield brokers
