"""The survey as one screen of text."""

from __future__ import annotations

import time
from typing import Any, Iterator, Mapping, Sequence

from .._core.properties import format_line
from .findings import Finding, lines
from .situation import Situation


def status(overview: Mapping[str, Any]) -> list[str]:
    found = sorted(overview["findings"], key=lambda finding: not finding["blocking"])
    marked = lines(Finding(each["where"], each["text"]) for each in found)
    brokers = overview["brokers"]
    counts = (
        f"{brokers['on_source']} on the source, {brokers['on_dest']} on the dest" if brokers else "cannot be counted"
    )
    return [
        *_labelled("Source", list(_source(overview))),
        *_labelled("Dest", [f"{name}  {_dest(dest)}" for name, dest in overview["dests"].items()]),
        *_labelled("Brokers", [counts]),
        *_labelled("Rehearsal", [rehearsal(overview["rehearsal"])] if overview["rehearsal"] else []),
        *_labelled("Cutover", [_cutover(overview["cutover"])] if overview["cutover"] else []),
        *_labelled("Rollback", [overview["rollback"]]),
        *_labelled("Findings", [f"- {line}" for line in marked] or ["none"]),
        *_labelled("Next", [_next(overview)]),
    ]


def rehearsal(newest: Mapping[str, Any]) -> str:
    text = f"{newest['outcome']}, {time.strftime('%Y-%m-%d %H:%M', time.gmtime(newest['time']))} UTC"
    if newest["election_seconds"] is None:
        return text
    election, write = newest["election_seconds"], newest["write_seconds"] * 1000
    return f"{text}: the voters served {election:.2f} s after their start, and a write took {write:.0f} ms"


def settings_to_keep(situation: Situation) -> list[str]:
    """What configuration management must be told, lest it undo a phase."""
    hosts = situation.hosts
    files = {name: dest.settings for name, dest in hosts.dests.items() if dest.settings}
    if not files or not hosts.topology:
        return []
    written = {n: [format_line(k, v) for k, v in each.items() if v is not None] for n, each in files.items()}
    shared = [line for line in next(iter(written.values())) if all(line in each for each in written.values())]
    own = [
        f"{name}: " + ", ".join([f"myid {hosts.topology['dest_ids'].get(name)}", *(x for x in each if x not in shared)])
        for name, each in written.items()
    ]
    connect = hosts.dest_connect if situation.brokers_to_return else hosts.source_connect
    return [
        "If a tool manages these files, give it this, and no other server.N, peerType, version or dynamicConfigFile:",
        *_labelled("zoo.cfg", [*shared, *own]),
        *_labelled("Brokers", [f"zookeeper.connect={connect}"]),
    ]


def _source(overview: Mapping[str, Any]) -> Iterator[str]:
    source = overview["source"]
    if not source:
        yield "cannot be read"
        return
    for endpoint, server in source["servers"].items():
        yield f"{endpoint}  " + (f"{server['mode']:8}  {server['version']}" if server else "not serving")
    if source["other_writers"] is not None:
        yield f"{source['other_writers']} other writer(s) of Kafka's subtree in the dests' logs; readers cannot be seen"
    elif overview["cutover"]:
        yield f"its stale copy is {'sealed' if source['sealed'] else 'not sealed'}"


def _dest(dest: Mapping[str, Any] | None) -> str:
    if not dest:
        return "cannot be read"
    if not dest["id"]:
        return f"{dest['mode']:8}  not joined"
    lag = f"  lag {'unknown' if dest['lag'] is None else dest['lag']}" if dest["mode"] == "observer" else ""
    return f"{dest['mode']:8}  id {dest['id']}{lag}  fence {'up' if dest['fenced'] else 'down'}"


def _cutover(cutover: Mapping[str, Any]) -> str:
    if cutover["outcome"] == "open":
        return "open: " + ", ".join(f"{name} {state}" for name, state in cutover["states"].items())
    window = f", window {cutover['window_seconds']:.2f} s" if cutover["window_seconds"] else ""
    return f"attempt {cutover['attempt']}: {cutover['outcome']}{window}"


def _next(overview: Mapping[str, Any]) -> str:
    if not overview["next"]:
        return "nothing: the migration is complete"
    return f"{'' if overview['healthy'] else 'see to the findings, then '}this command with --tags {overview['next']}"


def _labelled(label: str, rows: Sequence[str]) -> list[str]:
    return [f"  {'' if index else label:9} {row}" for index, row in enumerate(rows)]
