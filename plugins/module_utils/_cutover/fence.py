"""The firewall rules of a cutover, as iptables-restore takes them."""

from __future__ import annotations

import hashlib
import re
from typing import Collection, Iterable, NamedTuple, Sequence

FENCE = "ZK_MIGRATION_FENCE"
CLIENTS = "ZK_MIGRATION_CLIENTS"
TRIAL = "ZK_MIGRATION_TRIAL"

_HOOKS = ("INPUT", "OUTPUT")
# Not DROP: a reply that was dropped would be sent again once the rule is gone.
_REJECT = "-j REJECT --reject-with tcp-reset"
# REJECT's own resets pass through these chains too.
_LET_RESETS_PASS = "-p tcp --tcp-flags RST RST"
# IP and TCP headers with timestamps: too small to hold a reply, which takes 20 bytes or more.
_BARE_PACKET = {4: 52, 6: 72}


class Chain(NamedTuple):
    """One of our chains in one IP version's filter table."""

    name: str
    rules: Sequence[str]

    def stands_in(self, listing: str) -> bool:
        """Whether `iptables -S` shows it whole, and ahead of every rule that is not ours."""
        lines = listing.splitlines()
        own = [line for line in lines if line.startswith(f"-A {self.name} ")]
        whole = len(own) == len(self.rules) and all(self._comment() in line for line in own)
        return whole and all(self.name in _leading_jumps(lines, hook) for hook in _HOOKS)

    def script(self, listing: str) -> str:
        """One transaction that puts it in place, whatever is left of it."""
        rules = self._appended_to(self.name)
        jumps = [f"-I {hook} 1 -j {self.name}" for hook in _HOOKS]
        return _transaction([f":{self.name} - [0:0]", *_unhooking(self.name, listing), *rules, *jumps])

    def trial(self) -> str:
        """Its rules in a chain to which nothing jumps."""
        return _transaction([f":{TRIAL} - [0:0]", *self._appended_to(TRIAL)])

    def _appended_to(self, name: str) -> list[str]:
        return [f"-A {name} -m comment --comment {self._comment()} {rule}" for rule in self.rules]

    def _comment(self) -> str:
        # iptables prints a rule back in words of its own, so a digest tells whose rules these are.
        return "zk_migration_" + hashlib.sha256("\n".join(self.rules).encode()).hexdigest()[:8]


def fence(addresses: Iterable[str], source_ports: Collection[int], own_ports: Collection[int]) -> Chain:
    """Cuts ZooKeeper's links by port, since a source host may also run a broker."""
    rules = [f"{_LET_RESETS_PASS} -j RETURN"]
    for address in sorted(addresses):
        for port in sorted(source_ports):
            rules += [
                f"-d {address} -p tcp --dport {port} {_REJECT}",
                f"-s {address} -p tcp --sport {port} {_REJECT}",
            ]
        for port in sorted(own_ports):
            rules += [
                f"-s {address} -p tcp --dport {port} {_REJECT}",
                f"-d {address} -p tcp --sport {port} {_REJECT}",
            ]
    return Chain(FENCE, rules)


def client_block(ip_version: int, client_ports: Collection[int], probe_port: int) -> Chain:
    """Keeps requests from this host's server and replies from its clients, but for one local probe."""
    rules = [
        f"-i lo -p tcp --sport {probe_port} -j RETURN",
        f"-o lo -p tcp --sport {probe_port} -j RETURN",
        f"-i lo -p tcp --dport {probe_port} -j RETURN",
        f"-o lo -p tcp --dport {probe_port} -j RETURN",
    ]
    for port in sorted(client_ports):
        # The stopped server's goodbye may pass, or an idle client would learn of it only at its next ping.
        goodbye = f"--tcp-flags FIN FIN -m length --length 0:{_BARE_PACKET[ip_version]}"
        rules += [
            f"-m addrtype --dst-type LOCAL {_LET_RESETS_PASS} --dport {port} -j ACCEPT",
            f"-m addrtype --src-type LOCAL {_LET_RESETS_PASS} --sport {port} -j RETURN",
            f"-m addrtype --src-type LOCAL -p tcp --sport {port} {goodbye} -j RETURN",
            f"-m addrtype --dst-type LOCAL -p tcp --dport {port} {_REJECT}",
            f"-m addrtype --src-type LOCAL -p tcp --sport {port} {_REJECT}",
        ]
    return Chain(CLIENTS, rules)


def fenced_addresses(listing: str) -> set[str] | None:
    """What the fence in this listing cuts off. None unless its rules are all there, and come first."""
    rule = rf"^-A {FENCE} -([sd]) ([^/ ]+)\S* .*--dport (\d+) "
    found = re.findall(rule, listing, re.MULTILINE)
    addresses = {address for _, address, _ in found}
    source_ports, own_ports = ({int(port) for side, _, port in found if side == wanted} for wanted in "ds")
    # If any rule has gone, the fence that the others imply has another length or another digest.
    return addresses if fence(addresses, source_ports, own_ports).stands_in(listing) else None


def exists(name: str, listing: str) -> bool:
    return f"-N {name}" in listing.splitlines()


def removal(name: str, listing: str) -> str:
    return _transaction([*_unhooking(name, listing), f"-F {name}", f"-X {name}"])


def _unhooking(name: str, listing: str) -> list[str]:
    return ["-D" + line[2:] for line in listing.splitlines() if line.endswith(f" -j {name}")]


def _leading_jumps(lines: Sequence[str], hook: str) -> list[str]:
    jumps = []
    for rule in (line for line in lines if line.startswith(f"-A {hook} ")):
        target = rule[len(f"-A {hook} -j ") :]
        if rule != f"-A {hook} -j {target}" or target not in (FENCE, CLIENTS):
            break
        jumps.append(target)
    return jumps


def _transaction(lines: Sequence[str]) -> str:
    return "\n".join(["*filter", *lines, "COMMIT", ""])
