"""The survey as one screen of text."""

from __future__ import annotations

from typing import Iterator, Sequence

from ..properties import format_line
from ..zxid import epoch_of
from . import checks
from .findings import lines
from .situation import Situation


def status(situation: Situation, *, is_verified: bool) -> list[str]:
    following = "cleanup" if is_verified and situation.next_tag == "verify" else situation.next_tag
    found = lines(checks.findings(situation))
    return [
        *_labelled("Source", list(_source(situation))),
        *_labelled("Dest", list(_dests(situation))),
        *_labelled("Brokers", [_brokers(situation)]),
        *_labelled("Cutover", list(_cutover(situation))),
        *_labelled("Rollback", [_rollback(situation)]),
        *_labelled("Findings", [f"- {line}" for line in found] or ["none"]),
        *_labelled("Next", [f"--tags {following}" if following else "nothing: the migration is complete"]),
    ]


def settings_to_keep(situation: Situation) -> list[str]:
    """What configuration management must be told, lest it undo a phase."""
    hosts = situation.hosts
    files = {name: dest["settings"] for name, dest in hosts.dests.items() if dest["settings"]}
    if not files or not hosts.route:
        return []
    written = {n: [format_line(k, v) for k, v in each.items() if v is not None] for n, each in files.items()}
    shared = [line for line in next(iter(written.values())) if all(line in each for each in written.values())]
    own = [
        f"{name}: " + ", ".join([f"myid {hosts.route['dest_ids'].get(name)}", *(x for x in each if x not in shared)])
        for name, each in written.items()
    ]
    connect = hosts.dest_connect if situation.brokers_to_return else hosts.source_connect
    return [
        "If a tool manages these files, give it this, and no other server.N, peerType, version or dynamicConfigFile:",
        *_labelled("zoo.cfg", [*shared, *own]),
        *_labelled("Brokers", [f"zookeeper.connect={connect}"]),
    ]


def _source(situation: Situation) -> Iterator[str]:
    source = situation.cluster["source"]
    for endpoint, serving in source["serving"].items() if source else ():
        yield f"{endpoint}  " + (f"{serving['mode']:8}  {serving['version']}" if serving else "not serving")
    if not source:
        yield "cannot be read"
    elif situation.hosts.is_promoted:
        yield f"its stale copy is {'sealed' if source['sealed'] else 'not sealed'}"
    elif situation.hosts.has_begun:
        count = len(situation.source_writers)
        yield f"{count} other writer(s) of Kafka's subtree in the dests' logs; readers cannot be seen"


def _dests(situation: Situation) -> Iterator[str]:
    hosts, source = situation.hosts, situation.cluster["source"]
    for name, dest in hosts.dests.items():
        parts = [name, f"{hosts.mode_of(name) or ('not serving' if dest['running'] else 'stopped'):8}"]
        parts.append(f"id {dest['joined']['observing']['server']['id']}" if dest["joined"] else "not joined")
        seen = situation.cluster["dests_serving"].get(str(hosts.endpoint_of(name)))
        if source and seen and seen["mode"] == "observer":
            is_in_step = epoch_of(seen["zxid"]) >= epoch_of(source["zxid"])
            parts.append(f"lag {max(0, source['zxid'] - seen['zxid'])}" if is_in_step else "an epoch behind")
        if dest["joined"]:
            parts.append(f"fence {'up' if dest['fenced'] else 'down'}")
        yield "  ".join(parts)
    yield from (f"{name}  cannot be read" for name in hosts.unread_dests)


def _brokers(situation: Situation) -> str:
    if not situation.cluster["kafka"]:
        return "cannot be counted"
    on_dest = sum(map(situation.is_from_dest, situation.sessions.values()))
    return f"{len(situation.sessions) - on_dest} on the source, {on_dest} on the dest"


def _cutover(situation: Situation) -> Iterator[str]:
    hosts = situation.hosts
    if hosts.is_unsettled:
        yield "open: " + ", ".join(f"{name} {attempt['state']}" for name, attempt in hosts.attempts.items())
    elif hosts.latest_attempt and hosts.has_begun:
        number = hosts.latest_attempt["attempt"]
        windows = [a["seconds"] for a in hosts.attempts.values() if a["attempt"] == number and a["seconds"]]
        yield f"attempt {number}: {hosts.outcome}" + (f", window {min(windows):.2f} s" if windows else "")


def _rollback(situation: Situation) -> str:
    hosts = situation.hosts
    if hosts.is_promoted:
        return "no longer possible"
    if hosts.is_unsettled:
        return "possible unless the open cutover proves to have gone through"
    return "possible" if hosts.has_begun else "not needed: nothing has been changed"


def _labelled(label: str, rows: Sequence[str]) -> list[str]:
    return [f"  {'' if index else label:9} {row}" for index, row in enumerate(rows)]
