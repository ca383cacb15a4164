"""Stops a guard at one of its steps, from outside: the commands that it runs are wrapped."""

from dataclasses import dataclass
from typing import Literal

from lab.host import Host
from lab.places import PACKAGE

Point = Literal["block", "sever", "start", "started", "admit", "reconnect"]

_WRAPPER = "/usr/local/sbin/systemctl"
_JOURNAL = "/var/lib/zk_migration/dest/journal.jsonl"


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


@dataclass(frozen=True)
class JournalHold:
    """Stops a guard at its next entry in the journal, by taking that file's lock."""

    host: Host

    def set(self) -> None:
        hold = "/run/lab-hold/journal"
        wait = f"touch {hold}; while [ -e {hold} ]; do sleep 0.02; done"
        self.host.run(f"""
            mkdir -p /run/lab-hold
            setsid flock {_JOURNAL} sh -c '{wait}' > /dev/null 2>&1 &
            until [ -e {hold} ]; do sleep 0.01; done
        """)

    def wait(self) -> None:
        """/proc/locks shows a process that waits for a lock with an arrow."""
        waiting = f"> FLOCK.*:$(stat --format=%i {_JOURNAL}) "
        self.host.run(f"""timeout 10 sh -c "until grep -q '{waiting}' /proc/locks; do sleep 0.01; done" """)

    def release(self) -> None:
        self.host.run("rm -f /run/lab-hold/journal", check=False)
