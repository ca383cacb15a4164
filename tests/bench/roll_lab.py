"""The roll on real brokers under load. Prints JSON, and leaves a lab standing.

PYTHONPATH=collections:tests python -m bench.roll_lab
"""

import dataclasses
import json
from pathlib import Path

from bench.figures import seconds_of
from lab import Host, Lab, Spec, software, wait_until
from lab.places import as_hosts_see
from roll.watching import ROLL, SIX_IN_THREE_RACKS, Sightings, lab_with, watching

FULL_COMPILER = ("-XX:+UseSerialGC",)
TOOLS_VERSION = "2.8.2"  # whose core jar still has kafka-topics
RUNS = 3


def succeeding(lab: Lab, *arguments: str, **options) -> float:
    result = lab.playbook(*arguments, **options)
    assert result.rc == 0, result.output
    return result.seconds


def own_seconds(broker: Host, sightings: Sightings) -> float:
    """Its stop and its start as systemd timed them, and its catch-up as the watcher saw it."""

    def moment(name: str) -> float:
        return int(broker.run(f"systemctl show --value --property={name}TimestampMonotonic kafka").stdout) / 1e6

    stop_began, stop_ended, started = map(moment, ("ActiveExit", "InactiveEnter", "InactiveExit"))
    rejoined = {}
    for event in sightings.events:
        if event["kind"] == "partition" and event["time"] > started and broker.number in event["state"]["isr"]:
            rejoined.setdefault(event["name"], event["time"])
    return stop_ended - stop_began + max(rejoined.values()) - started


def overhead_on_six() -> list[dict]:
    lab = lab_with(dataclasses.replace(SIX_IN_THREE_RACKS, jvm_flags=FULL_COMPILER))
    lab.load.start()
    runs = []
    for _ in range(RUNS):
        with watching(lab) as sightings:
            run = lab.start_playbook("-e", "zk_migration_roll_max_parallel=2", playbook=ROLL)
            planning = seconds_of(lambda: wait_until(lambda: "PLAY [Restart a batch" in run.output, "the plan"))  # noqa: B023
            result = run.result()
        assert result.rc == 0, result.output
        batches = sightings.outages()
        own = sum(max(own_seconds(lab.brokers[id_ - 1], sightings) for id_ in batch) for batch in batches)
        overhead = (result.seconds - planning - own) / len(batches)
        runs.append({"batches": len(batches), "planning_s": round(planning, 1), "overhead_a_batch": round(overhead, 2)})
    assert not lab.load.finish().lost
    return runs


def phase2_on_three() -> dict:
    """The baseline then moves the same brokers back, which is the same work."""
    jars = as_hosts_see(software.kafka_jars(TOOLS_VERSION))
    lab = lab_with(Spec(jvm_flags=FULL_COMPILER))
    lab.load.start()
    succeeding(lab, "--tags", "phase1")
    ours = succeeding(lab, "--tags", "phase2")
    source = ",".join(f"{host.name}:2181" for host in lab.sources) + lab.spec.chroot
    variables = json.dumps({"connect": source, "jars": str(jars)})
    baseline = succeeding(lab, "-e", variables, playbook=Path(__file__).with_name("roll_fixed_wait.yml"))
    assert not lab.load.finish().lost
    return {"phase2_s": round(ours, 1), "fixed_wait_s": round(baseline, 1), "ratio": round(baseline / ours, 2)}


if __name__ == "__main__":
    for measure in (overhead_on_six, phase2_on_three):
        print(json.dumps({measure.__name__: measure()}), flush=True)
