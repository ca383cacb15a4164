"""Stops a guard at one of its steps, from outside: the commands that it runs are wrapped."""

from dataclasses import dataclass
from typing import Literal

from lab.host import Host
from lab.places import PACKAGE

Point = Literal["block", "sever", "start", "admit", "reconnect"]

_WRAPPER = "/usr/local/sbin/systemctl"


@dataclass(frozen=True)
class Hold:
    host: Host
    point: Point

    @property
    def _file(self) -> str:
        return f"/run/lab-hold/{self.point}"

    def set(self) -> None:
        self.host.run(
            f"""
            cat > {_WRAPPER}.new; chmod 755 {_WRAPPER}.new; mv {_WRAPPER}.new {_WRAPPER}
            for program in iptables-restore ip6tables-restore; do ln -sf {_WRAPPER} /usr/local/sbin/$program; done
            mkdir -p /run/lab-hold; rm -f {self._file}*; touch {self._file}
            """,
            stdin=(PACKAGE / "files" / "hold.sh").read_text(),
        )

    def is_reached(self) -> bool:
        return self.host.run(f"test -e {self._file}.reached", check=False).returncode == 0

    def wait(self, timeout: int = 60) -> None:
        self.host.run(f"timeout {timeout} sh -c 'until [ -e {self._file}.reached ]; do sleep 0.03; done'")

    def release(self, *, failing: bool = False) -> None:
        """Lets the command run, or with `failing` has it fail. A host that is off has nothing to release."""
        self.host.run(f"{'touch' if failing else ':'} {self._file}.fails; rm -f {self._file}", check=False)
