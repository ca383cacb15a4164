"""One host of the lab."""

import shlex
import string
import subprocess
from dataclasses import dataclass

from lab import access, configs, containers, installer, state
from lab.engine import docker
from lab.inside.srvr import parse_srvr
from lab.layouts import Layout
from lab.machine import wait_until
from lab.places import PACKAGE


@dataclass(frozen=True)
class Host:
    name: str

    @property
    def role(self) -> str:
        return self.name.rstrip(string.digits)

    @property
    def number(self) -> int:
        return int(self.name.removeprefix(self.role))

    @property
    def address(self) -> str:
        return containers.ipv4_address(self.name)

    @property
    def address6(self) -> str:
        return containers.ipv6_address(self.name)

    @property
    def container(self) -> str:
        return containers.container_name(self.name)

    @property
    def layout(self) -> Layout:
        return installer.layout_of(self.role, self.number, state.read_spec())

    @property
    def service(self) -> str:
        return self.layout.service

    @property
    def ports(self) -> tuple[int, int, int]:
        return configs.ports(self.role, state.read_spec())

    @property
    def config_path(self) -> str:
        return self.layout.config_path

    @property
    def server(self) -> installer.Server:
        return installer.server_for(self.role, self.number, state.read_spec())

    def run(self, command: str, check: bool = True, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Runs a shell command as root. With `check`, its first failing line raises LabError."""
        shell = ("sh", "-ec" if check else "-c", command)
        return docker("exec", "--interactive", self.container, *shell, stdin=stdin, check=check)

    def read(self, path: str) -> str:
        return self.run(f"cat {shlex.quote(path)}").stdout

    def write(self, path: str, text: str, mode: int | None = None) -> None:
        """An existing file keeps its owner, and its mode unless one is given."""
        chmod = "" if mode is None else f'chmod {mode:o} "$file"'
        self.run(f'file={shlex.quote(path)}; mkdir -p "$(dirname "$file")"; cat > "$file"; {chmod}', stdin=text)

    def srvr(self) -> dict[str, str] | None:
        """ZooKeeper's answer on this host's loopback, or None unless it is serving."""
        return parse_srvr(self.run(f"printf srvr | nc -w 2 127.0.0.1 {self.ports[0]}", check=False).stdout)

    def pid(self) -> int | None:
        """The server's process id."""
        return int(self.run(f"systemctl show --value --property=MainPID {self.service}").stdout) or None

    def start(self) -> None:
        self.run(installer.command(self.layout, "start"))

    def stop(self) -> None:
        self.run(installer.command(self.layout, "stop"))

    def power_off(self) -> None:
        docker("kill", self.container, check=False)
        docker("wait", self.container)

    def power_on(self) -> None:
        docker("start", self.container)
        self._wait_for_boot()

    def reboot(self) -> None:
        """Pulls the plug: /run and the firewall rules are lost, and the server starts with the host."""
        self.power_off()
        self.power_on()

    def replace(self) -> None:
        """Swaps in a new host with this name and address, freshly installed and started."""
        containers.remove(self.name)
        self.create()
        self.install()
        self.start()

    def create(self) -> None:
        containers.create(self.name)
        self._wait_for_boot()
        self.write("/home/ops/.ssh/authorized_keys", access.public_key())

    def install(self, *extra_jvm_flags: str) -> None:
        self.run(installer.install_script(self.server, state.read_spec(), extra_jvm_flags))

    def kill_everything(self) -> None:
        script = (PACKAGE / "files" / "kill-everything.sh").read_text()
        if self.run(script, check=False).returncode:
            self.power_on()
            self.run(script)

    def _wait_for_boot(self) -> None:
        probe = "/usr/bin/systemctl is-active ssh.service"
        wait_until(lambda: self.run(probe, check=False).returncode == 0, f"{self.name} to boot")
