"""Commands, packages and waiting on the machine that runs the lab."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor


class LabError(Exception):
    """The lab could not do what it was asked."""


def say(message: str) -> None:
    print(f"lab: {message}", file=sys.stderr, flush=True)


def run(*command: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace")
    if check and done.returncode:
        output = (done.stdout + done.stderr)[-4000:]
        raise LabError(f"{shlex.join(words)[:600]} exited with {done.returncode}:\n{output}")
    return done


def in_parallel[Item, Result](action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(max_workers=32) as pool:
        return list(pool.map(action, items))


def wait_until(condition: Callable[[], object], what: str, timeout: float = 60) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"Waited {timeout:g} s in vain for {what}.")
        time.sleep(0.05)


def require_root(purpose: str) -> None:
    if os.geteuid():
        raise LabError(f"The lab needs root to {purpose}. Run the command again with sudo.")


def install_missing(**package_of_program: str) -> None:
    missing = sorted({package for name, package in package_of_program.items() if not shutil.which(name)})
    if not missing:
        return
    names = ", ".join(missing)
    require_root(f"install {names}")
    if not shutil.which("apt-get"):
        raise LabError(f"Install the equivalents of Debian's {names}, then try again.")
    say(f"installing {names}")
    run("apt-get", "update")
    # SYSTEMD_OFFLINE keeps docker.io from starting a system engine, which would edit the firewall.
    unattended = ("env", "DEBIAN_FRONTEND=noninteractive", "SYSTEMD_OFFLINE=1")
    run(*unattended, "apt-get", "install", "--yes", "--no-install-recommends", *missing)
