"""The window: ours beside the recipe as plain tasks, and beside a bare cut and restart."""

import json
import re
import shlex
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import scenario
from bench import trees
from bench.figures import RUNS, spread
from lab import Host, Lab, containers, engine, in_parallel, wait_until
from lab.places import STATE, as_hosts_see

# Each has its znodes, whether its log is long, and whether the controller is 50 ms away.
CASES = {
    "1,000 znodes": (1000, False, False),
    "1,000 znodes, 50 ms away": (1000, False, True),
    "1,000 znodes, 500 MB log": (1000, True, False),
    "200,000 znodes": (200_000, False, False),
    "1,000,000 znodes": (1_000_000, False, False),
}
HERE = Path(__file__).parent


def ours(lab: Lab, arguments: list[str]) -> None:
    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3", *arguments)


def recipe(lab: Lab, arguments: list[str]) -> None:
    variables = {"cut": _cut(lab), "jars": str(as_hosts_see(lab.dests[0].server.jars))}
    result = lab.playbook("-e", json.dumps(variables), *arguments, playbook=HERE / "recipe.yml")
    assert result.rc == 0, result.output


def bare(lab: Lab, _: list[str]) -> None:
    """On all three at the same instant."""
    wait = f"python3 -c 'import time; time.sleep({time.time() + 0.7} - time.time())'"
    script = f"{wait}; {_cut(lab)}; cp /root/voter.cfg {lab.dests[0].config_path}; systemctl restart zookeeper"
    in_parallel(lambda dest: dest.run(script), lab.dests)


def run(lab: Lab) -> Iterator[tuple[str, dict]]:
    for name, (znodes, has_long_log, is_far) in CASES.items():
        arguments = _far_away() if is_far else []
        # A bare restart has no controller to be far from.
        ways = {way.__name__: (way, arguments) for way in ((ours, recipe) if is_far else (ours, recipe, bare))}
        yield name, _in_turn(lab, partial(trees.start_moved, lab, znodes, has_long_log=has_long_log), ways, RUNS)


def by_distance(lab: Lab) -> dict:
    """With more runs, as the machine's moods are larger than what is looked for."""
    ways = {"Beside the hosts": (ours, []), "50 ms away": (ours, _far_away())}
    return _in_turn(lab, partial(trees.start_moved, lab, 1000), ways, 3 * RUNS)


def _in_turn(lab: Lab, start: Callable[[], None], ways: dict[str, tuple], runs: int) -> dict:
    """In turn, so that the machine's moods fall on all alike."""
    seen = defaultdict(lambda: defaultdict(list))
    for name in list(ways) * runs:
        start()
        measured = _once(lab, *ways[name])
        print(name, measured, flush=True)
        for figure, seconds in measured.items():
            seen[name][figure].append(seconds)
    return {name: {figure: spread(all_) for figure, all_ in each.items()} for name, each in seen.items()}


def _once(lab: Lab, way, arguments: list[str]) -> dict[str, float]:
    ids = in_parallel(lambda dest: int(dest.read("/var/lib/zookeeper/myid")), lab.dests)
    in_parallel(lambda dest: dest.write("/root/voter.cfg", _users_config(dest, ids)), lab.dests)
    lab.load.start_dest_writer(rate=150)
    way(lab, arguments)
    wait_until(lambda: None not in scenario.modes(lab), "the dests to serve", 120)
    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    lab.client.put_znodes(lab.dests[0], {"/after": ""})
    report = lab.load.finish_dest_writer()
    log = lab.brokers[0].run("journalctl -u kafka --output=short-unix -n 400 | grep 'Session establishment complete'")
    back = float(re.findall(r"^[\d.]+", log.stdout, re.MULTILINE)[-1])
    figures = {"window": report.longest_gap, "broker": back - report.longest_gap_start}
    return {name: round(seconds, 3) for name, seconds in (figures | (_profile(lab) if way is ours else {})).items()}


def _profile(lab: Lab) -> dict[str, float]:
    """Seconds since the leader blocked its clients, by its journal; then what ZooKeeper logged of its start."""
    leader = lab.dests[scenario.modes(lab).index("leader")]
    states = {event.get("state"): event for event in scenario.journal(leader)}
    log = leader.run("journalctl -u zookeeper --output=cat -n 3000 | grep -E 'Snapshot (loaded|taken) in'").stdout
    loaded, taken = (int(re.findall(rf"Snapshot {verb} in (\d+)", log)[-1]) / 1000 for verb in ("loaded", "taken"))
    return {
        "severed": states["READY"]["severed_after"],
        "ready": states["READY"]["seconds"],
        "load": loaded,
        "snapshot": taken,
    }


def _cut(lab: Lab) -> str:
    return f"iptables -I OUTPUT -d {lab.sources[0].address} -j REJECT"


def _users_config(dest: Host, ids: list[int]) -> str:
    return re.sub(
        r"server\.(\d)=", lambda line: f"server.{ids[int(line[1]) - 1]}=", dest.server.files[dest.config_path]
    )


def _far_away() -> list[str]:
    hop = [*engine.docker_command(), "exec", "-i", containers.container_name("%h"), "nc", "-N", "127.0.0.1", "22"]
    proxy = shlex.join([sys.executable, str(HERE / "far_away.py"), *hop])
    settings = {
        "ansible_ssh_extra_args": shlex.join(["-o", f"ProxyCommand={proxy}"]),
        "ansible_control_path_dir": str(STATE / "far"),
    }
    return ["-e", json.dumps(settings)]
