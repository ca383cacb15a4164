"""Our chains in this host's iptables and ip6tables, on either back end."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Collection, Dict, Iterable, TypeVar

from .._model import fence
from .._model.errors import MigrationError
from .._model.fence import Chain
from . import commands, network

T = TypeVar("T")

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


def client_rules(client_ports: Collection[int], probe_port: int) -> Rules:
    return {version: fence.client_block(version, client_ports, probe_port) for version in network.ip_versions()}


def stands(*all_rules: Rules) -> bool:
    def check(version: int, listing: str) -> bool:
        return all(rules[version].stands_in(listing) for rules in all_rules)

    return all(_in_each_version(check))


def has(name: str) -> bool:
    return any(_in_each_version(lambda _, listing: fence.exists(name, listing)))


def fenced_addresses() -> set[str]:
    """Empty unless the fence is whole in each IP version."""
    found = _in_each_version(lambda _, listing: fence.fenced_addresses(listing))
    return set() if None in found else {address for addresses in found for address in addresses or ()}


def try_out(*all_rules: Rules) -> None:
    """Have the kernel take these rules, where no packet meets them. iptables-restore --test does not ask it."""
    try:
        for rules in all_rules:
            for version, chain in rules.items():
                _restore(version, chain.trial())
    finally:
        take_down(fence.TRIAL)


def put_up_anew(rules: Rules) -> None:
    """For the window, which has no time to look first. A second jump to the same chain would do no harm."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda version: _restore(version, rules[version].script("")), rules))


def put_up(rules: Rules) -> None:
    def apply(version: int, listing: str) -> None:
        if not rules[version].stands_in(listing):
            _restore(version, rules[version].script(listing))

    _in_each_version(apply)


def take_down(name: str) -> None:
    def remove(version: int, listing: str) -> None:
        if fence.exists(name, listing):
            _restore(version, fence.removal(name, listing))

    _in_each_version(remove)


def _in_each_version(action: Callable[[int, str], T]) -> list[T]:
    def on_listing(version: int) -> T:
        return action(version, commands.run(_PROGRAMS[version], "-w", "-S"))

    with ThreadPoolExecutor() as pool:
        return list(pool.map(on_listing, network.ip_versions()))


def _restore(version: int, script: str) -> None:
    commands.run(f"{_PROGRAMS[version]}-restore", "-w", "--noflush", stdin=script)
