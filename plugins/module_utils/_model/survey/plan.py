"""The survey's result: what the roles' tasks take as their arguments."""

from __future__ import annotations

from typing import Any

from ..endpoints import CONNECT, ConnectString, Endpoint, parse_all
from ..facts import Questions
from ..order import Order
from ..zxid import from_hex, to_hex
from .brokers import BrokerSettings
from .findings import PHASES, RESTORE
from .hosts import Hosts
from .situation import Situation


def questions(hosts: Hosts, goal: str) -> Questions | None:
    """None when there is no broker's host to ask from, or no source to ask."""
    if not hosts.brokers or not hosts.source_connect:
        return None
    is_before_roll = goal in ("preflight", "phase1") and not any(map(hosts.names_a_dest, hosts.brokers))
    brokers = {each["id"]: each for each in hosts.brokers.values() if each["id"] is not None}
    settings = BrokerSettings(hosts, None)
    returning = filter(settings.may_know_a_dest, hosts.brokers if goal == "rollback" and hosts.route else ())
    way_back = {each for b in returning for each in ConnectString.parse(settings.on_source(b)[CONNECT]).endpoints}
    return Questions(
        source_connect=str(hosts.way_to_source),
        source_endpoints=hosts.source_endpoints,
        dest_endpoints=[str(endpoint) for endpoint in hosts.dest_endpoints],
        dest_ids=hosts.dest_ids,
        is_promoted=hosts.is_promoted,
        source_lines=hosts.source_lines,
        check_access=goal in PHASES and not hosts.is_promoted,
        check_seal=hosts.choices.seal,
        check_way_back=sorted(str(endpoint) for endpoint in way_back if not endpoint.is_local),
        restarting_ids=sorted(brokers) if is_before_roll else [],
        min_isr_in_files={str(number): broker["min_isr"] for number, broker in brokers.items()},
        unread_zxids=[] if hosts.is_promoted else hosts.unread_zxids,
        check_health=goal == "phase3" and not hosts.is_promoted,
        excused_ids=hosts.excused_ids,
        excused_topics=list(hosts.choices.excused_topics),
    )


def plan(situation: Situation, goal: str) -> dict[str, Any]:
    hosts, source = situation.hosts, situation.cluster["source"]
    serving = [endpoint for endpoint, answer in source["serving"].items() if answer] if source else []
    to_join = list(situation.dests_to_join)
    return {
        "next": situation.next_tag,
        "promoted": hosts.is_promoted,
        "cleaned": situation.is_cleaned,
        "chroot": hosts.chroot,
        "source_endpoints": serving,
        "source_members": source["endpoints"] if source else hosts.source_endpoints,
        "source_hosts": source["hosts"] if source else [],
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
        "is_before_first_move": not hosts.is_promoted and not situation.brokers_to_return,
        "roll": _roll(situation, serving, back=goal == "rollback"),
        "order": _standing_order(situation) if hosts.is_promoted else situation.order,
        "broker_connections": [each for broker in hosts.brokers.values() for each in broker["connections"]],
        "written_via_dest": sorted({p for dest in hosts.dests.values() for p in dest["logs"]["written_via_dest"]}),
        "cut": _cut(situation),
    }


def _dest(situation: Situation, name: str) -> dict[str, Any]:
    dest = situation.hosts.dests[name]
    return {
        "endpoint": str(situation.hosts.endpoint_of(name)),
        "address": dest["address"],
        "own_ports": [dest["quorum_port"], dest["election_port"]],
        "idle_ports": _idle_ports(situation, name),
        "data_dir": dest["data_dir"],
        "data_log_dir": dest["data_log_dir"],
        **situation.joins.get(name, {}),
    }


def _idle_ports(situation: Situation, name: str) -> list[int]:
    """Its ports on which ZooKeeper does not listen now, and which we may hold for a moment."""
    dest, mode = situation.hosts.dests[name], situation.hosts.mode_of(name)
    if situation.hosts.is_unsettled or not situation.joins or dest["in_use"] or mode == "leader":
        return []
    if not dest["running"] or mode == "standalone":
        return [dest["quorum_port"], dest["election_port"]]
    # One that runs and does not serve may be about to lead its old ensemble.
    return [dest["quorum_port"]] if mode else []


def _standing_order(situation: Situation) -> Order | None:
    """The first release fenced the brokers' names for the source too, which may lead to the dest by now."""
    hosts, source = situation.hosts, situation.cluster["source"]
    if not hosts.latest_attempt or not (order := hosts.latest_attempt["order"]) or not hosts.source_connect:
        return None
    members = {*(source["hosts"] if source else ()), *(each.host for each in parse_all(hosts.source_endpoints))}
    aliases = {endpoint.host for endpoint in hosts.source_connect.endpoints} - members
    return {**order, "source_hosts": [host for host in order["source_hosts"] if host not in aliases]}


def _links(situation: Situation) -> list[dict[str, Any]]:
    """The ports that each dest must reach. Nothing listens on some of them yet."""
    hosts, source = situation.hosts, situation.cluster["source"]
    if hosts.is_promoted or not source:
        return []
    serving = [Endpoint.parse(endpoint) for endpoint, answer in source["serving"].items() if answer]
    voters = source["voters"] if len(serving) >= len(source["serving"]) else []
    listens = {
        **{Endpoint(voter["host"], voter["quorum_port"]): False for voter in voters},
        **{Endpoint(voter["host"], voter["election_port"]): True for voter in voters},
        **dict.fromkeys(serving, True),
    }
    for name in situation.joins:
        dest, held, mode = hosts.dests[name], _idle_ports(situation, name), hosts.mode_of(name)
        for port, is_bound in (
            (dest["quorum_port"], mode == "leader"),
            (dest["election_port"], mode not in (None, "standalone")),
            (dest["client_port"], mode is not None),
        ):
            listens[Endpoint(dest["address"], port)] = is_bound or port in held
    return [{"host": host, "port": port, "listens": is_bound} for (host, port), is_bound in listens.items()]


def _to_restore(situation: Situation) -> list[str]:
    adopted = [name for name, dest in situation.hosts.dests.items() if dest["adopted"]]
    return [] if situation.brokers_to_return else adopted


def _roll(situation: Situation, serving_sources: list[str], *, back: bool) -> dict[str, Any]:
    hosts, source = situation.hosts, situation.cluster["source"]
    wanted = situation.settings.on_source if back and hosts.route else situation.settings.on_dest
    own = {name: wanted(name) for name in hosts.brokers}
    usual = next(iter(own.values()), {CONNECT: str(hosts.dest_connect)})
    members = dict.fromkeys([*serving_sources, *(source["serving"] if source else ())])
    return {
        "settings": usual,
        "own_settings": {name: settings for name, settings in own.items() if settings != usual},
        "revert": back,
        "hosts": situation.brokers_to_return if back else situation.brokers_to_move,
        "through_servers": source["ids"] if back and source else hosts.dest_ids,
        "zookeeper": str(hosts.dest_connect) if hosts.is_promoted else ",".join(members) + hosts.chroot,
        "probe_host": min(hosts.dests, default=None),
    }


def _cut(situation: Situation) -> str | None:
    """The last zxid that every dest had on disk when it was severed."""
    severed = [attempt["last_zxid"] for attempt in situation.hosts.attempts.values() if attempt["last_zxid"]]
    return min(severed, key=from_hex, default=None)
