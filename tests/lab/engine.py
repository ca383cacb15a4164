"""The Docker engine: the user's when one answers, otherwise a private one."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from lab.machine import LabError, install_missing, require_root, run, say, wait_until
from lab.places import CACHE, PACKAGE

# Under /run, because the path of a unix socket has to be short.
RUNTIME = Path("/run/zk-migration-lab")
SOCKET = f"unix://{RUNTIME}/docker.sock"
CONFIG = RUNTIME / "daemon.json"
SUPERVISOR_PID = RUNTIME / "supervisor.pid"
DATA = CACHE / "engine"
LOG = CACHE / "engine.log"
HOST_CGROUPS = Path("/sys/fs/cgroup/systemd/zk-migration-lab")


def is_private() -> bool:
    return _supervisor() is not None


def docker_command() -> list[str]:
    return ["docker", "--host", SOCKET] if is_private() else ["docker"]


def docker(*arguments: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    return run(*docker_command(), *arguments, stdin=stdin, check=check)


def answers() -> bool:
    return bool(shutil.which("docker")) and docker("version", check=False).returncode == 0


def has_cgroup_v2() -> bool:
    return Path("/sys/fs/cgroup/cgroup.controllers").exists()


def start() -> None:
    if answers():
        return
    require_root("start a Docker engine, as none answers")
    install_missing(
        docker="docker.io",
        dockerd="docker.io",
        crun="crun",
        ip="iproute2",
        iptables="iptables",
        pgrep="procps",
    )
    say("no Docker engine answers; starting a private one")
    RUNTIME.mkdir(mode=0o700, exist_ok=True)
    CACHE.mkdir(parents=True, exist_ok=True)
    CONFIG.write_text(json.dumps(_daemon_settings()))
    # With its own PID namespace too, one signal ends the engine, every container and all their mounts.
    namespaces = ["--net", "--mount", "--propagation=private", "--pid", "--mount-proc", "--kill-child"]
    with LOG.open("w") as log:
        supervisor = subprocess.Popen(
            ["unshare", *namespaces, "sh", str(PACKAGE / "files" / "engine.sh"), str(CONFIG)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            start_new_session=True,
        )
    SUPERVISOR_PID.write_text(str(supervisor.pid))
    wait_until(lambda: supervisor.poll() is not None or (is_private() and answers()), f"dockerd (see {LOG})")
    if supervisor.poll() is not None:
        raise LabError(f"The private engine did not start:\n{LOG.read_text()[-2000:]}")


def remove_private() -> None:
    """Also clears what a killed run left behind."""
    if supervisor := _supervisor():
        # The supervisor outlives its child, which outlives everything else in the namespace.
        for child in run("pgrep", "--parent", supervisor, check=False).stdout.split() or [str(supervisor)]:
            os.kill(int(child), signal.SIGKILL)
        wait_until(lambda: not is_private(), "the private engine to end")
    for directory in (RUNTIME, DATA):
        shutil.rmtree(directory, ignore_errors=True)
    for cgroup, _, _ in os.walk(HOST_CGROUPS, topdown=False):
        with suppress(OSError):
            os.rmdir(cgroup)


def _supervisor() -> int | None:
    try:
        pid = int(SUPERVISOR_PID.read_text())
        # The id may have gone to another process since.
        return pid if bytes(CONFIG) in Path(f"/proc/{pid}/cmdline").read_bytes() else None
    except OSError, ValueError:
        return None


def _daemon_settings() -> dict[str, object]:
    settings: dict[str, object] = {
        "data-root": str(DATA),
        "exec-root": str(RUNTIME / "exec"),
        "pidfile": str(RUNTIME / "dockerd.pid"),
        "hosts": [SOCKET],
        "bridge": "none",
        "iptables": False,
        "ip-masq": False,
    }
    if has_cgroup_v2():
        return settings | {"exec-opts": ["native.cgroupdriver=cgroupfs"]}
    # Containers stay in the caller's cgroup, and under its limits.
    crun = {"path": shutil.which("crun"), "runtimeArgs": ["--cgroup-manager=disabled"]}
    return settings | {"default-runtime": "lab-crun", "runtimes": {"lab-crun": crun}}
