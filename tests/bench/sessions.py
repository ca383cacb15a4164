"""300 sessions with ephemerals, and watches on 200,000 znodes, through a cutover."""

import json
import subprocess
from pathlib import Path

import scenario
from bench import trees
from lab import Lab
from lab.places import SOFTWARE, as_hosts_see


def run(lab: Lab) -> dict:
    trees.start_moved(lab, 200_000)
    jars, classes = lab.dests[0].server.jars, SOFTWARE / "sessions"
    source = Path(__file__).with_name("Sessions.java")
    # The lab's hosts have Debian's Java.
    subprocess.run(["javac", "--release", "17", "-cp", f"{jars}/*", "-d", classes, source], check=True)
    path, dests = f"{as_hosts_see(jars)}/*:{as_hosts_see(classes)}", ",".join(dest.name for dest in lab.dests)
    lab.client.run(f"""
        rm -rf /run/sessions; mkdir /run/sessions
        systemd-run --collect --property=StandardOutput=file:/run/sessions/report --property=StandardError=journal \
            java -Dorg.slf4j.simpleLogger.defaultLogLevel=error -cp '{path}' Sessions {dests} /run/sessions
        timeout 180 sh -c 'until [ -e /run/sessions/ready ]; do sleep 0.2; done'
    """)
    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3")
    # Until a session that had not come back would have expired.
    wait = (
        "sleep 22; touch /run/sessions/stop; timeout 60 sh -c 'until [ -s /run/sessions/report ]; do sleep 0.2; done'"
    )
    return json.loads(lab.client.run(f"{wait}; sleep 0.2; cat /run/sessions/report").stdout)
