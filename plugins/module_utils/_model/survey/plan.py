"""The survey's result: what the roles' tasks take as their arguments."""

from __future__ import annotations

from typing import Any

from ..endpoints import CONNECT, Endpoint
from ..facts import Questions
from ..zxid import from_hex, to_hex
from .findings import PHASES, RESTORE
from .hosts import Hosts
from .situation import Situation


def questions(hosts: Hosts, goal: str) -> Questions | None:
    """None when there is no broker's host to ask from, or no source to ask."""
    if not hosts.brokers or not hosts.source_connect:
        return None
    return Questions(
        source_connect=str(hosts.source_connect),
        dest_endpoints=[str(endpoint) for endpoint in hosts.dest_endpoints],
        dest_ids=hosts.dest_ids,
        is_promoted=hosts.is_promoted,
        source_lines=hosts.source_lines,
        check_access=goal in PHASES and not hosts.is_promoted,
        check_health=goal == "phase3" and not hosts.is_promoted,
        excused_ids=hosts.excused_ids,
        excused_topics=list(hosts.choices.excused_topics),
    )


def plan(situation: Situation, goal: str) -> dict[str, Any]:
    hosts, source = situation.hosts, situation.cluster["source"]
    latest = hosts.latest_attempt
    to_join = list(situation.dests_to_join)
    return {
        "next": situation.next_tag,
        "promoted": hosts.is_promoted,
        "cleaned": situation.is_cleaned,
        "chroot": hosts.chroot,
        "source_endpoints": [e for e, serving in source["serving"].items() if serving] if source else [],
        "source_zxid": to_hex(source["zxid"]) if source else None,
        "dest_endpoints": [str(endpoint) for endpoint in hosts.dest_endpoints],
        "dest_ids": hosts.dest_ids,
        "dests": {name: _dest(situation, name) for name in hosts.dests},
        "links": _links(situation),
        "to_join": to_join,
        # Stopped together first: servers of an old ensemble would call on a new observer under the source's ids.
        "to_clear": [name for name in to_join if hosts.mode_of(name) != "observer"],
        "to_time": sorted(situation.joins)[-1:] if situation.restart_seconds is None else [],
        "to_refresh": situation.dests_to_refresh,
        "to_restore": _to_restore(situation) if goal == RESTORE else [],
        "roll": _roll(situation, back=goal == "rollback"),
        "order": latest["order"] if latest and hosts.is_promoted else situation.order,
        "cut": _cut(situation),
    }


def _dest(situation: Situation, name: str) -> dict[str, Any]:
    dest = situation.hosts.dests[name]
    return {
        "endpoint": str(situation.hosts.endpoint_of(name)),
        "own_ports": [dest["quorum_port"], dest["election_port"]],
        "data_dir": dest["data_dir"],
        "data_log_dir": dest["data_log_dir"],
        **situation.joins.get(name, {}),
    }


def _links(situation: Situation) -> list[dict[str, Any]]:
    """The ports that each dest must reach. Nothing listens on some of them yet."""
    hosts, source = situation.hosts, situation.cluster["source"]
    if hosts.is_promoted or not source:
        return []
    serving = [Endpoint.parse(endpoint) for endpoint, answer in source["serving"].items() if answer]
    voters = source["voters"] if len(serving) >= len(source["serving"]) else []
    peers = [joined["observing"]["server"] for joined in situation.joins.values()]
    return [
        *({"host": s["host"], "port": s["quorum_port"], "listens": False} for s in (*voters, *peers)),
        *({"host": s["host"], "port": s["election_port"], "listens": s in voters} for s in (*voters, *peers)),
        *({"host": e.host, "port": e.port, "listens": e in serving} for e in (*serving, *hosts.dest_endpoints)),
    ]


def _to_restore(situation: Situation) -> list[str]:
    adopted = [name for name, dest in situation.hosts.dests.items() if dest["adopted"]]
    return [] if situation.brokers_to_return else adopted


def _roll(situation: Situation, *, back: bool) -> dict[str, Any]:
    hosts = situation.hosts
    return {
        "settings": {CONNECT: str(hosts.source_connect if back else hosts.dest_connect)},
        "revert": back,
        "hosts": situation.brokers_to_return if back else situation.brokers_to_move,
        "zookeeper": str(hosts.dest_connect if hosts.is_promoted else hosts.source_connect),
        "probe_host": min(hosts.dests, default=None),
    }


def _cut(situation: Situation) -> str | None:
    """The last zxid that every dest had on disk when it was severed."""
    severed = [attempt["last_zxid"] for attempt in situation.hosts.attempts.values() if attempt["last_zxid"]]
    return min(severed, key=from_hex, default=None)
