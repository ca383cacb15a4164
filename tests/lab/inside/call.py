"""Runs the snippet that arrives on standard input, and prints its result as JSON."""

import contextlib
import json
import sys

from lab.inside import probes

if __name__ == "__main__":
    request = json.load(sys.stdin)
    names = {"args": request["args"], "probes": probes, "session": probes.session}
    with contextlib.redirect_stdout(sys.stderr):
        exec("from __future__ import annotations\n" + request["code"], names)
    json.dump(names.get("result"), sys.stdout)
