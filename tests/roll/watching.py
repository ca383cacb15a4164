"""Running the watcher, and reading what it saw."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lab import Lab, LabError, Spec
from lab.client import PYTHON

SIX_IN_THREE_RACKS = Spec(sources=1, dests=1, brokers=6, racks=("a", "b", "c"))
ROLL = "kafka_ops.zk_migration.rolling_restart"

_PROGRAM, _REPORT = "/run/watcher.py", "/run/watcher.json"


@dataclass
class Sightings:
    events: list[dict] = field(default_factory=list)

    def unavailable(self, min_isr: int = 2) -> list[dict]:
        """Each time that a partition was offline or under its minimum."""
        states = [event for event in self.events if event["kind"] == "partition"]
        assert states
        return [each for each in states if each["state"]["leader"] < 0 or len(each["state"]["isr"]) < min_isr]

    def outages(self) -> list[set[int]]:
        """The brokers that went down, from each moment when all were up to the next."""
        down: set[int] = set()
        outages: list[set[int]] = []
        for event in self.events:
            if event["kind"] == "broker" and event["state"]:
                down.discard(event["name"])
            elif event["kind"] == "broker":
                outages += [] if down else [set()]
                down.add(event["name"])
                outages[-1].add(event["name"])
        return outages


@contextmanager
def watching(lab: Lab) -> Iterator[Sightings]:
    """The sightings are filled in at the end."""
    lab.client.write(_PROGRAM, Path(__file__).with_name("watcher.py").read_text())
    arguments = f"{lab.sources[0].address}:2181 {lab.spec.chroot} {_REPORT}"
    lab.client.run(f"""
        rm -f {_REPORT}; systemd-run --quiet --collect --unit=lab-watcher {PYTHON} {_PROGRAM} {arguments}
        timeout 30 sh -c 'until test -e {_REPORT}; do sleep 0.1; done'
    """)
    sightings = Sightings()
    try:
        yield sightings
    finally:
        lab.client.run("systemctl stop lab-watcher")
    sightings.events = json.loads(lab.client.read(_REPORT))


def lab_with(spec: Spec) -> Lab:
    """The standing lab, reinstalled, or else a new one."""
    try:
        lab = Lab.attach()
    except LabError:
        return Lab.up(spec)
    lab.reset(spec)
    return lab
