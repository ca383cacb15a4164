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

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields.update({name: tuple(value) for name, value in fields.items() if isinstance(value, list)})
        return cls(**fields)
