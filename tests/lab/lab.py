"""The lab as a whole."""

import dataclasses
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from lab import access, containers, engine, security, software, state
from lab.client import Client
from lab.host import Host
from lab.installer import SERVER_FILES, firewall_script
from lab.load import WORK, Load
from lab.machine import LabError, in_parallel, say
from lab.places import CHECKOUT, INVENTORY, INVENTORY_WITHOUT_SOURCE, STATE
from lab.playbook import PlaybookProcess, PlaybookResult
from lab.spec import Spec

OLD_DEST_DATA = {"/installer/smoke-test": "ok", "/old-app/config": "stale", "/old-app/locks": ""}


class Lab:
    inventory = INVENTORY
    inventory_without_source = INVENTORY_WITHOUT_SOURCE
    client = Client("client")

    @classmethod
    def up(cls, spec: Spec | None = None) -> Self:
        """Starts a fresh lab, in place of any that is standing."""
        lab = cls()
        lab.down()
        engine.start()
        containers.import_image()
        containers.create_network()
        software.client_libraries()
        STATE.mkdir(parents=True)
        access.create_key()
        say("starting the hosts")
        lab.reset(spec or Spec())
        return lab

    @classmethod
    def attach(cls) -> Self:
        """The standing lab, even if another process or checkout started it."""
        lab = cls()
        if not (state.SPEC.exists() and engine.answers() and containers.existing_hosts()):
            raise LabError("No lab is standing. Start one with `make lab-up`.")
        if not INVENTORY.exists():
            lab._write_inventories()
        return lab

    def down(self) -> None:
        """Removes the lab, or whatever is left of one. The downloads stay cached."""
        if not engine.is_private() and engine.answers():
            containers.remove_all()
        engine.remove_private()
        for directory in (STATE, INVENTORY.parent):
            shutil.rmtree(directory, ignore_errors=True)

    @property
    def spec(self) -> Spec:
        return state.read_spec()

    @property
    def sources(self) -> list[Host]:
        return _hosts("source", self.spec.sources)

    @property
    def dests(self) -> list[Host]:
        return _hosts("dest", self.spec.dests)

    @property
    def brokers(self) -> list[Host]:
        return _hosts("broker", self.spec.brokers)

    @property
    def servers(self) -> list[Host]:
        return self.sources + self.dests + self.brokers

    @property
    def load(self) -> Load:
        return Load(self.client, self.sources, self.dests)

    def playbook(
        self,
        *args: str,
        inventory: Path | str = INVENTORY,
        playbook: Path | str = "migrate.yml",
        cwd: Path = CHECKOUT,
        env: Mapping[str, str] | None = None,
    ) -> PlaybookResult:
        return self.start_playbook(*args, inventory=inventory, playbook=playbook, cwd=cwd, env=env).result()

    def start_playbook(
        self,
        *args: str,
        inventory: Path | str = INVENTORY,
        playbook: Path | str = "migrate.yml",
        cwd: Path = CHECKOUT,
        env: Mapping[str, str] | None = None,
    ) -> PlaybookProcess:
        return PlaybookProcess(["-i", str(inventory), str(playbook), *args], cwd, env or {})

    def add_broker(self) -> Host:
        """Adds a broker as the installer would, so on the source, and lists it in the inventories."""
        state.write_spec(dataclasses.replace(self.spec, brokers=self.spec.brokers + 1))
        broker = self.brokers[-1]
        broker.create()
        broker.install()
        broker.start()
        self._write_inventories()
        return broker

    def reset(self, spec: Spec | None = None) -> None:
        """Reinstalls every server, with no data. Checkpoints are kept."""
        self._clear_hosts(spec or self.spec)
        if self.spec.security:
            security.make_certificates()
        # One host of each role first, so that no two fetch the same jars.
        servers = {host: host.server for host in (self.sources[0], self.dests[0], self.brokers[0])}
        untrained = {
            server.jars: host
            for host, server in servers.items()
            if server.java == software.SYSTEM_JAVA and not software.class_archive(server.jars).exists()
        }
        if untrained and self.spec.records_classes:
            self._record_class_archives(untrained)
        if not self.spec.is_plain:
            software.debian_packages()
        in_parallel(Host.install, self.servers)
        self._start_servers()
        if not self.dests[0].layout.is_stopped:
            self.client.put_znodes(self.dests[0], OLD_DEST_DATA)

    def save(self, name: str) -> None:
        """Stops the load and the servers, copies every server's files, and starts the servers again."""
        directory = _checkpoint_directory(name)
        self._drop_load()
        # One at a time, so that each finds a controller and leaves no registration behind.
        for broker in self.brokers:
            broker.stop()
        # Observers first, so that none is ahead of the source.
        in_parallel(Host.stop, self.dests)
        in_parallel(Host.stop, self.sources)
        self.client.run(f"rm -rf {directory}; mkdir {directory}")
        pack = f"cd /; tar --create --sparse --file {directory}/$(hostname).tar $(ls -d {SERVER_FILES})"
        in_parallel(lambda host: host.run(pack), self.servers)
        self.client.write(f"{directory}/spec.json", self.spec.to_json())
        self._start_servers()

    def has_checkpoint(self, name: str) -> bool:
        return self.client.run(f"test -e {_checkpoint_directory(name)}/spec.json", check=False).returncode == 0

    def restore(self, name: str) -> None:
        """Returns to a checkpoint from any state, with full ISRs, empty firewalls and no load."""
        directory = _checkpoint_directory(name)
        self._clear_hosts(Spec.from_json(self.client.read(f"{directory}/spec.json")))
        unpack = f"""
            cd /; rm -rf {SERVER_FILES}; tar --extract --file {directory}/$(hostname).tar
            {firewall_script(self.spec)}
        """
        in_parallel(lambda host: host.run(f"{unpack}\nsystemctl --quiet enable {host.service}"), self.servers)
        self._start_servers()

    def _clear_hosts(self, spec: Spec) -> None:
        """Leaves exactly this Spec's hosts, booted and idle."""
        if state.SPEC.exists() and not (spec.is_plain and self.spec.is_plain):
            containers.remove(*containers.existing_hosts())
        state.write_spec(spec)
        hosts = [self.client, *self.servers]
        existing = containers.existing_hosts()
        containers.remove(*existing - {host.name for host in hosts})
        in_parallel(lambda host: host.kill_everything() if host.name in existing else host.create(), hosts)
        self.client.run(f"rm -rf {WORK}")
        self.client.install()
        self.client.describe(self.sources + self.dests)
        self._write_inventories()

    def _drop_load(self) -> None:
        self.client.run(f"systemctl stop 'lab-*'; rm -rf {WORK}")

    def _start_servers(self) -> None:
        zookeepers = [host for host in self.sources + self.dests if not host.layout.is_stopped]
        in_parallel(Host.start, zookeepers)
        self.client.wait_until_serving(zookeepers)
        in_parallel(Host.start, self.brokers)
        zookeeper = self._kafka_zookeeper()
        self.client.wait_until_in_sync(zookeeper)
        # After a cold start, the broker that stopped last leads every partition.
        self.client.elect_preferred_leaders(zookeeper)

    def _kafka_zookeeper(self) -> Host:
        """A server of the ensemble that the brokers use."""
        config = self.brokers[0].read(self.brokers[0].config_path)
        on_dest = re.search(r"^zookeeper\.connect=dest", config, re.MULTILINE)
        return self.dests[0] if on_dest else self.sources[0]

    def _record_class_archives(self, hosts_by_jars: dict[Path, Host]) -> None:
        """Runs the cluster once to record the classes that it loads, which speeds up every later start."""
        say("recording class archives, once for these versions")
        recording = "/tmp/classes.jsa"
        in_parallel(Host.install, set(self.servers) - set(hosts_by_jars.values()))
        in_parallel(lambda host: host.install(f"-XX:ArchiveClassesAtExit={recording}"), hosts_by_jars.values())
        self._start_servers()
        self.load.start()
        self.load.finish()
        for jars, host in reversed(hosts_by_jars.items()):
            host.stop()
            archive = software.class_archive(jars)
            partial = archive.with_suffix(".partial")
            engine.docker("cp", f"{host.container}:{recording}", partial)
            partial.rename(archive)
        in_parallel(Host.kill_everything, self.servers)

    def _write_inventories(self) -> None:
        groups = {"zk_source": self.sources, "zk_dest": self.dests, "kafka_brokers": self.brokers}
        access.write_inventories({group: [host.name for host in hosts] for group, hosts in groups.items()})


def _hosts(role: str, count: int) -> list[Host]:
    return [Host(f"{role}{number}") for number in range(1, count + 1)]


def _checkpoint_directory(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{name!r} cannot name a checkpoint: use letters, digits, dots and dashes.")
    return f"{containers.CHECKPOINTS_IN_HOST}/{name}"
