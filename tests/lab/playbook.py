"""Runs ansible-playbook against the lab, as a user would."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from lab import software, state
from lab.places import CHECKOUT, STATE


@dataclass(frozen=True)
class PlaybookResult:
    rc: int
    output: str
    seconds: float


class PlaybookProcess(subprocess.Popen[bytes]):
    """A run in its own process group. Its output goes to a file, so it never blocks on a reader."""

    def __init__(self, arguments: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        # Molecule's settings for its own playbooks are not the user's.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
        self._started = time.monotonic()
        with NamedTemporaryFile(dir=STATE, prefix="playbook-", suffix=".log", delete=False) as log:
            self.log_path = Path(log.name)
            super().__init__(
                [*_ansible_playbook(), *arguments],
                cwd=cwd,
                env=inherited | {"ANSIBLE_NOCOLOR": "1", "PYTHONUNBUFFERED": "1"} | dict(env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def output(self) -> str:
        """What it has printed so far."""
        return self.log_path.read_text(errors="replace")

    def signal_group(self, signal_number: int) -> None:
        os.killpg(self.pid, signal_number)

    def result(self, timeout: float | None = None) -> PlaybookResult:
        try:
            rc = self.wait(timeout)
        except BaseException:
            # Ctrl-C in the terminal does not reach another process group.
            self.terminate()
            raise
        return PlaybookResult(rc, self.output, time.monotonic() - self._started)


def _ansible_playbook() -> list[str]:
    if not (controller := state.read_spec().controller):
        return [str(Path(sys.executable).with_name("ansible-playbook"))]
    python, core = controller
    requirements = (CHECKOUT / "requirements.txt").read_text().split()
    return [str(software.python(python, f"ansible-core=={core}", *requirements)), "-m", "ansible", "playbook"]
