"""Each command that a user waits for, on three of each server under load, over SSH."""

from collections import defaultdict

from bench.figures import RUNS, spread
from bench.roll_lab import FULL_COMPILER, own_seconds, succeeding
from lab import Lab, Spec
from roll.watching import watching


def run(lab: Lab) -> dict:
    seen = defaultdict(list)
    for _ in range(RUNS):
        lab.reset(Spec(jvm_flags=FULL_COMPILER))
        lab.load.start()
        for tag in ("preflight", "phase1", "status"):
            seen[tag].append(succeeding(lab, "--tags", tag))
        with watching(lab) as sightings:
            seconds = succeeding(lab, "--tags", "phase2")
        seen["phase2, less the brokers' own time"].append(seconds - sum(own_seconds(b, sightings) for b in lab.brokers))
        for tag in ("phase3", "verify"):
            seen[tag].append(succeeding(lab, "--tags", tag))
    return {name: spread(seconds) for name, seconds in seen.items()}
