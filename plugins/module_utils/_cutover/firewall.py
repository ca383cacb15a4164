"""Our chains in this host's iptables and ip6tables, on either back end."""

from __future__ import annotations

from typing import Any, Collection, Dict, Iterable, Mapping, Sequence

from .._core.errors import MigrationError
from .._host import commands, network
from .._host.waiting import at_once
from .._zookeeper.ensemble import Server
from . import fence
from .fence import Chain
from .plan import CutoverPlan

# A chain in each IP version that this host has.
Rules = Dict[int, Chain]

_PROGRAMS = {4: "iptables", 6: "ip6tables"}


def source_addresses(source_hosts: Iterable[str]) -> set[str]:
    addresses = {address for host in source_hosts for address in network.resolve(host)}
    if own := sorted(filter(network.is_own, addresses)):
        raise MigrationError(f"{own[0]} is this host, and a server of the source. The dest needs hosts of its own.")
    return addresses


def fence_rules(source_hosts: Iterable[str], source_ports: Collection[int], own_ports: Collection[int]) -> Rules:
    addresses = source_addresses(source_hosts)
    return {
        version: fence.fence((a for a in addresses if network.ip_version(a) == version), source_ports, own_ports)
        for version in network.ip_versions()
    }


def planned_fence(plan: CutoverPlan, own_ports: Collection[int]) -> Rules:
    hosts: Iterable[str] = plan["source_hosts"]
    if plan.get("source_is_lost"):
        # Its names may have left DNS, or been pointed at the dests.
        dests = {address for server in plan["dest_servers"] for address in network.resolve(server["host"])}
        hosts = {address for host in hosts for address in network.lookup(host)} - dests
    return fence_rules(hosts, plan["source_ports"], own_ports)


def client_rules(client_ports: Collection[int], probe_port: int) -> Rules:
    return {version: fence.client_block(version, client_ports, probe_port) for version in network.ip_versions()}


def with_election_closed(block: Rules, own: Server, others: Sequence[Server]) -> Rules:
    """In the clients' chain, so that whatever admits them opens the election port too."""
    ports = {server["election_port"] for server in others}
    closed = fence_rules((server["host"] for server in others), ports, [own["election_port"]])
    return {version: Chain(chain.name, [*chain.rules, *closed[version].rules]) for version, chain in block.items()}


def stands(*all_rules: Rules) -> bool:
    return all(rules[version].stands_in(listing) for version, listing in _listings().items() for rules in all_rules)


def fenced_addresses() -> set[str] | None:
    """None unless the fence is whole in each IP version."""
    found = list(map(fence.fenced_addresses, _listings().values()))
    return None if None in found else {address for addresses in found for address in addresses or ()}


def try_out(*all_rules: Rules) -> None:
    """Have the kernel take these rules, where no packet meets them. iptables-restore --test does not ask it."""
    try:
        for rules in all_rules:
            _restore({version: chain.trial() for version, chain in rules.items()})
    finally:
        take_down(fence.TRIAL)


def put_up_anew(rules: Rules) -> None:
    """For the window, which has no time to look first. A second jump to the same chain would do no harm."""
    _restore({version: chain.script("") for version, chain in rules.items()})


def put_up(rules: Rules, *, check_mode: bool = False) -> bool:
    """Whether they were missing."""
    scripts = {v: rules[v].script(listing) for v, listing in _listings().items() if not rules[v].stands_in(listing)}
    _restore({} if check_mode else scripts)
    return bool(scripts)


def take_down(name: str, *, check_mode: bool = False) -> bool:
    """Whether it was there."""
    scripts = {v: fence.removal(name, listing) for v, listing in _listings().items() if fence.exists(name, listing)}
    _restore({} if check_mode else scripts)
    return bool(scripts)


def _listings() -> dict[int, str]:
    versions = network.ip_versions()
    return dict(zip(versions, at_once(lambda version: commands.run(_PROGRAMS[version], "-w", "-S"), versions)))


def _restore(scripts: Mapping[int, str]) -> None:
    at_once(lambda v: commands.run(f"{_PROGRAMS[v]}-restore", "-w", "--noflush", stdin=scripts[v]), scripts)


def ensure_fence(
    source_hosts: Iterable[str], source_ports: Collection[int], own_ports: Collection[int], *, check_mode: bool
) -> dict[str, Any]:
    rules = fence_rules(source_hosts, source_ports, own_ports)
    changed = put_up(rules, check_mode=check_mode)
    return {"changed": changed, "rules": [rule for chain in rules.values() for rule in chain.rules]}


def restore_fence(plan: CutoverPlan, own_ports: Collection[int], *, check_mode: bool) -> bool:
    return put_up(planned_fence(plan, own_ports), check_mode=check_mode)
