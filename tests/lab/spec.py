"""What a scenario is made of."""

import json
from dataclasses import asdict, dataclass
from typing import Literal, Self

MOST_HOSTS_OF_A_ROLE = 12


@dataclass(frozen=True)
class Spec:
    source_version: str = "3.8.6"
    dest_version: str = "3.8.6"
    kafka_version: str = "3.9.2"
    sources: int = 3
    dests: int = 3
    brokers: int = 3
    racks: tuple[str, ...] = ()
    """Dealt to the brokers in turn."""
    chroot: str = "/kafka"
    """Empty for a cluster at the root."""
    source_ids: tuple[int, ...] = ()
    """One for each source host; by default they count from 1."""
    source_lines: tuple[str, ...] = ()
    """Added to the config file, each in place of the lab's own line for that key. So are the next two."""
    dest_lines: tuple[str, ...] = ()
    broker_lines: tuple[str, ...] = ()
    dest_layouts: tuple[str, ...] = ("plain",)
    """Names from layouts.py, dealt to the hosts in turn. So are the next."""
    broker_layouts: tuple[str, ...] = ("plain",)
    source_observers: int = 0
    """How many of the source hosts, from the last, do not vote."""
    source_ports: tuple[int, int, int] = (2181, 2888, 3888)
    """For clients, the quorum and elections. So are the next."""
    dest_ports: tuple[int, int, int] = (2181, 2888, 3888)
    addressing: Literal["names", "ipv6", "wildcard"] = "names"
    """With "wildcard", each server's own line has 0.0.0.0."""
    security: tuple[Literal["tls", "sasl", "quorum_tls", "quorum_sasl"], ...] = ()
    hosts_python: str = ""
    """A version for Ansible to use on the hosts, in place of Debian's."""
    controller: tuple[str, ...] = ()
    """A version of Python and one of ansible-core to run playbooks with, in place of the tests' own."""
    records_classes: bool = True
    """It takes half a minute once for each version, and speeds up every later start."""
    iptables: Literal["nft", "legacy"] = "nft"
    jvm_flags: tuple[str, ...] = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
    """These come after the lab's heap sizes, so an -Xmx here wins."""

    def __post_init__(self) -> None:
        if not all(1 <= count <= MOST_HOSTS_OF_A_ROLE for count in (self.sources, self.dests, self.brokers)):
            raise ValueError(f"Each role needs from 1 to {MOST_HOSTS_OF_A_ROLE} hosts.")
        if self.source_ids and len(set(self.source_ids)) != self.sources:
            raise ValueError("source_ids needs one distinct id for each source host.")
        if self.chroot and (not self.chroot.startswith("/") or self.chroot.endswith("/")):
            raise ValueError('chroot must look like "/kafka", or be empty.')

    @property
    def replicas(self) -> int:
        return min(3, self.brokers)

    @property
    def is_plain(self) -> bool:
        """Whether its hosts can be wiped for the next scenario. Other layouts leave packages and users behind."""
        return {*self.dest_layouts, *self.broker_layouts} == {"plain"}

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields.update({name: tuple(value) for name, value in fields.items() if isinstance(value, list)})
        return cls(**fields)
