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


def fence_rules(source_hosts: Iterable[str], source_ports: Collection[int], own_ports: Collection[int]) -> Rules:
    addresses = {address for host in source_hosts for address in network.resolve(host)}
    if own := sorted(filter(network.is_own, addresses)):
        raise MigrationError(f"{own[0]} is this host, so the fence would cut a source server off. Use other hosts.")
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


def rehearse(*all_rules: Rules) -> None:
    """Have iptables read these rules, and put none of them up."""
    for rules in all_rules:
        _in_each_version(lambda version, listing: _restore(version, rules[version].script(listing), "--test"))  # noqa: B023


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


def _restore(version: int, script: str, *flags: str) -> None:
    commands.run(f"{_PROGRAMS[version]}-restore", "-w", "--noflush", *flags, stdin=script)
