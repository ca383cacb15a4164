"""Starts and stops the load, which lives in the client container and so outlasts this process."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from lab import state
from lab.client import PYTHON, Client, bootstrap_servers
from lab.host import Host
from lab.machine import LabError, in_parallel
from lab.reports import DestReport, LoadReport, ModeSpan, TenantReport

TOPIC = "lab-load"
WORK = "/run/lab-load"


class Load:
    def __init__(self, client: Client, sources: Sequence[Host], dests: Sequence[Host]) -> None:
        self._client = client
        self._source_hosts = [source.address for source in sources]
        self._dests = {dest.name: dest.address for dest in dests}

    def start(self, message_rate: float = 50, tenant_rate: float = 20) -> None:
        """Returns once messages are flowing. A load that was running is dropped."""
        self._client.create_topic(TOPIC)
        self._launch(
            messages={"bootstrap": bootstrap_servers(), "topic": TOPIC, "rate": message_rate},
            tenant={"hosts": self._source_hosts, "rate": tenant_rate},
        )

    def start_tenant(self, rate: float = 20) -> None:
        """Only the source's other tenant, which a reset or a restore ends."""
        self._launch(tenant={"hosts": self._source_hosts, "rate": rate})

    def start_dest_writer(self, rate: float = 150, *, is_quiet: bool = False, watch_rate: float = 10) -> None:
        """Writes or syncs through every dest, `rate` times a second in all, and watches their modes."""
        self._launch(
            dest_writer={"dests": self._dests, "chroot": state.read_spec().chroot, "rate": rate, "is_quiet": is_quiet},
            mode_watcher={"dests": self._dests, "rate": watch_rate},
        )

    def finish_dest_writer(self) -> DestReport:
        writer, watcher = in_parallel(self._collect, ["dest_writer", "mode_watcher"])
        writes = {dest: [(when, path) for when, path in each] for dest, each in writer["writes"].items()}
        return DestReport(writes, writer["syncs"], writer["stopped"], [ModeSpan(**span) for span in watcher["spans"]])

    def finish_messages(self) -> list[int]:
        """Returns those that were lost. It is for a case in which the source dies, and the tenant with it."""
        return list(self._collect("messages")["lost"])

    def finish(self) -> LoadReport:
        """Stops everything, after the consumer has read what it can."""
        dest = self.finish_dest_writer() if self._was_started("dest_writer") else None
        messages, tenant = in_parallel(self._collect, ["messages", "tenant"])
        return LoadReport(**messages, tenant=TenantReport(**tenant), dest=dest)

    def _launch(self, **workers: dict[str, Any]) -> None:
        for worker, arguments in workers.items():
            directory = f"{WORK}/{worker}"
            command = shlex.join([PYTHON, "-m", "lab.inside.workers", directory, json.dumps(arguments)])
            self._client.run(f"""
                systemctl kill --signal=KILL lab-{worker} 2>/dev/null && systemctl stop lab-{worker} || true
                rm -rf {directory}; mkdir -p {directory}
                systemd-run --quiet --collect --unit=lab-{worker} \
                    --property=StandardError=file:{directory}/log {command}
            """)
        for worker in workers:
            self._wait_until_ready(worker)

    def _wait_until_ready(self, worker: str) -> None:
        alive = f"systemctl is-active lab-{worker}"
        poll = f"until test -e {WORK}/{worker}/ready; do {alive} || exit 1; sleep 0.1; done"
        try:
            self._client.run(f"timeout 60 sh -c '{poll}'")
        except LabError:
            raise LabError(f"The load's {worker} did not start:\n{self._log(worker)}") from None

    def _was_started(self, worker: str) -> bool:
        return self._client.run(f"test -d {WORK}/{worker}", check=False).returncode == 0

    def _log(self, worker: str) -> str:
        return self._client.run(f"tail -n 30 {WORK}/{worker}/log", check=False).stdout

    def _collect(self, worker: str) -> dict[str, Any]:
        if not self._was_started(worker):
            raise LabError(f"The load's {worker} is not running.")
        directory = f"{WORK}/{worker}"
        collect = f"systemctl stop lab-{worker}; cat {directory}/report.json && rm -r {directory}"
        done = self._client.run(collect, check=False)
        if done.returncode:
            raise LabError(f"The load's {worker} left no report:\n{self._log(worker)}")
        return dict(json.loads(done.stdout))
