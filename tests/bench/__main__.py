"""Measures the parts that are named, or all, and writes docs/benchmarks.json, and the tables and the chart from it."""

import json
import sys

from bench import commands, comparison, migration, page, planner, sessions, txnlog, window
from lab import Lab
from lab.places import CHECKOUT

PARTS = {
    "window": window.run,
    "long_log": window.with_a_long_log,
    "distance": lambda lab: window.by_distance(lab).items(),
    "sessions": lambda lab: sessions.run(lab).items(),
    "commands": lambda lab: commands.run(lab).items(),
    "migration": migration.run,
    "comparison": lambda lab: lab.down() or comparison.run(),
    "planner": lambda lab: lab.down() or planner.run(),
    "txnlog": lambda lab: lab.down() or txnlog.run().items(),
}
RESULTS = CHECKOUT / "docs" / "benchmarks.json"

if __name__ == "__main__":
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for part in (part for part in PARTS if part in (sys.argv[1:] or PARTS)):
        results[part] = {}
        for name, figures in PARTS[part](Lab.attach()):
            results[part][name] = figures
            RESULTS.write_text(json.dumps(results, indent=1) + "\n")
        page.write(results)
