"""The window: ours beside a bare cut and restart, the recipe as plain tasks, and the first release."""

import json
import re
import shlex
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import scenario
import sites
from bench import trees
from bench.figures import RUNS, spread
from lab import Host, Lab, containers, engine, in_parallel, release
from lab.places import STATE, as_hosts_see


class Case(NamedTuple):
    znodes: int
    ways: tuple[str, ...] = ("ours", "bare")
    is_busy: bool = False
    has_tls: bool = False
    has_long_log: bool = False


CASES = {
    "1,000 znodes": Case(1000, ("ours", "bare", "recipe")),
    "200,000 znodes": Case(200_000),
    "1,000,000 znodes": Case(1_000_000),
    "1,000 znodes, TLS": Case(1000, has_tls=True),
    "200,000 znodes, TLS": Case(200_000, has_tls=True),
    "1,000 znodes, busy": Case(1000, ("ours", "released", "bare"), is_busy=True),
}
HERE = Path(__file__).parent


def ours(lab: Lab, arguments: list[str]) -> None:
    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3", *sites.identity(lab.spec), *arguments)


def released(lab: Lab, arguments: list[str]) -> None:
    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3", *arguments, cwd=release.checkout())


def recipe(lab: Lab, arguments: list[str]) -> None:
    variables = {"cut": _cut(lab), "jars": str(as_hosts_see(lab.dests[0].server.jars))}
    result = lab.playbook("-e", json.dumps(variables), *arguments, playbook=HERE / "recipe.yml")
    assert result.rc == 0, result.output


def bare(lab: Lab, _: list[str]) -> None:
    """On all three at the same instant."""
    wait = f"python3 -c 'import time; time.sleep({time.time() + 0.7} - time.time())'"
    script = f"{wait}; {_cut(lab)}; cp /root/voter.cfg {lab.dests[0].config_path}; systemctl restart zookeeper"
    in_parallel(lambda dest: dest.run(script), lab.dests)


WAYS = {way.__name__: way for way in (ours, released, bare, recipe)}


def run(lab: Lab) -> Iterator[tuple[str, dict]]:
    for name, case in CASES.items():
        yield name, _in_turn(lab, case, {way: (WAYS[way], []) for way in case.ways}, RUNS)


def with_a_long_log(lab: Lab) -> Iterator[tuple[str, dict]]:
    case = Case(1000, is_busy=True, has_long_log=True)
    yield "1,000 znodes, busy, 500 MB log", _in_turn(lab, case, {way: (WAYS[way], []) for way in case.ways}, RUNS)


def by_distance(lab: Lab) -> dict:
    """With more runs, as the machine's moods are larger than what is looked for."""
    ways = {"Beside the hosts": (ours, []), "50 ms away": (ours, _far_away())}
    return _in_turn(lab, Case(1000, is_busy=True), ways, 2 * RUNS)


def _in_turn(lab: Lab, case: Case, ways: dict[str, tuple], runs: int) -> dict:
    """In turn, so that the machine's moods fall on all alike."""
    seen = defaultdict(lambda: defaultdict(list))
    for name in list(ways) * runs:
        measured = _once(lab, case, *ways[name])
        print(name, measured, flush=True)
        for figure, seconds in measured.items():
            seen[name][figure].append(seconds)
    return {name: {figure: spread(all_) for figure, all_ in each.items()} for name, each in seen.items()}


def _once(lab: Lab, case: Case, way, arguments: list[str]) -> dict[str, float]:
    trees.start_moved(
        lab, case.znodes, has_long_log=case.has_long_log, has_tls=case.has_tls, by_release=way is released
    )
    ids = in_parallel(lambda dest: int(dest.read("/var/lib/zookeeper/myid")), lab.dests)
    in_parallel(lambda dest: dest.write("/root/voter.cfg", _users_config(dest, ids)), lab.dests)
    lab.load.start_tenant()
    # With TLS each look at a server's mode is a handshake, on the cores that the servers start on.
    lab.load.start_dest_writer(rate=150, is_quiet=not case.is_busy, watch_rate=0.1 if case.has_tls else 10)
    if way is ours:
        scenario.let_the_load_show(lab)
    began = time.time()
    way(lab, arguments)
    lab.client.wait_until_serving(lab.dests, 120)
    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    lab.client.put_znodes(lab.dests[0], {"/after": ""})
    report = lab.load.finish_dest_writer()
    figures = {"window": report.longest_gap, **_brokers_gaps(lab.brokers[0], began, report.longest_gap_start)}
    if way is ours:
        assert scenario.orders(lab.dests[0]) == ["restart" if case.is_busy else "standby"]
        figures |= _profile(lab)
    return {name: round(seconds, 3) for name, seconds in figures.items()}


def _brokers_gaps(broker: Host, since: float, window_began: float) -> dict[str, float]:
    """By its own log: from the window's start until it was back, and before that, on its way to a holder."""
    log = broker.run(f"journalctl -u kafka --output=short-unix --since=@{since:.0f}").stdout
    lost, back = (
        [float(when) for when in re.findall(rf"(?m)^([\d.]+) .*(?:{words})", log)]
        for words in ("Attempting reconnect|channel is disconnected", "Session establishment complete")
    )
    moved = [when for when in back if when < window_began]
    return {"broker": back[-1] - window_began} | ({"move": moved[-1] - lost[0]} if moved else {})


def _profile(lab: Lab) -> dict[str, float]:
    """From the journals, and from what the new leader logged of its start."""
    leader = lab.dests[scenario.modes(lab).index("leader")]
    states = {event.get("state"): event for event in scenario.journal(leader)}
    log = leader.run("journalctl -u zookeeper --output=cat | grep -E 'Snapshot (loaded|taken) in'").stdout
    loaded, taken = (int(re.findall(rf"Snapshot {verb} in (\d+)", log)[-1]) / 1000 for verb in ("loaded", "taken"))
    ready = (event for events in in_parallel(scenario.journal, lab.dests) for event in events)
    standby = {"standby": states["READY"]["time"] - states["DRAINED"]["time"]} if "FROZEN" in states else {}
    return standby | {
        "ready": max(event["seconds"] for event in ready if event.get("state") == "READY"),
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
