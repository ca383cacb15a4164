"""Trying the ports that the migration needs."""

from __future__ import annotations

from typing import Dict, Sequence

from .._core.endpoints import Endpoint
from .._cutover import firewall
from .._host import held_ports, network
from .._host.waiting import at_once
from .situation import Situation

# Each with whether something listens on it. Where nothing does, a refusal also shows that the way is open.
Ports = Dict[Endpoint, bool]


def hold(address: str, idle_ports: Sequence[int], source_hosts: Sequence[str]) -> str | None:
    """Listen on a dest's ports, unless it is one of the source's hosts or cannot resolve them. Returns any problem."""
    firewall.source_addresses(source_hosts)
    taken = held_ports.hold(address, idle_ports)
    return f"Another program listens on port {taken[0]}, which ZooKeeper needs. Stop it." if taken else None


def closed(ports: Ports) -> str | None:
    errors = dict(zip(ports, at_once(network.connection_error, ports)))
    listed = ", ".join(
        f"{endpoint} ({error.strerror or error})"
        for endpoint, error in errors.items()
        if error and (ports[endpoint] or not isinstance(error, ConnectionRefusedError))
    )
    return f"It cannot reach {listed}. Open the way, or correct that address." if listed else None


def idle(situation: Situation, name: str) -> list[int]:
    """Its ports on which ZooKeeper does not listen now, and which we may hold for a moment."""
    dest = situation.hosts.dests[name]
    if situation.hosts.is_unsettled or not situation.joins or dest.in_use or dest.mode == "leader":
        return []
    if not dest.running or dest.mode == "standalone":
        return [dest.quorum_port, dest.election_port]
    # One that runs and does not serve may be about to lead its old ensemble.
    return [dest.quorum_port] if dest.mode else []


def to_reach(situation: Situation) -> Ports:
    """From each dest. Nothing listens on some of them yet."""
    hosts, source = situation.hosts, situation.cluster.source
    if hosts.is_promoted or not source:
        return {}
    answering = situation.ensembles.source
    voters = source.voters if len(answering) >= len(source.serving) else []
    listens = {
        **{Endpoint(voter["host"], voter["quorum_port"]): False for voter in voters},
        **{Endpoint(voter["host"], voter["election_port"]): True for voter in voters},
        **dict.fromkeys(answering, True),
    }
    for name in situation.joins:
        dest, held = hosts.dests[name], idle(situation, name)
        for port, is_bound in (
            (dest.quorum_port, dest.mode == "leader"),
            (dest.election_port, dest.mode not in (None, "standalone")),
            (dest.endpoint.port, dest.mode is not None),
        ):
            listens[Endpoint(dest.address, port)] = is_bound or port in held
    return listens


def are_due(situation: Situation, goal: str) -> bool:
    """Whether this goal is about to depend on them."""
    if goal == "phase1":
        return bool(situation.dests_to_join or situation.dest_to_measure or situation.is_rehearsal_due)
    return goal != "phase2" or not (situation.hosts.is_promoted or situation.brokers_to_return)
