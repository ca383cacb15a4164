"""What the roll's steps hand to each other."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Dict

from .._run.settings import Settings

if TYPE_CHECKING:
    from .report import BrokerReport


@dataclass(frozen=True)
class Request:
    """What the operator wants, and what the hosts say."""

    brokers: dict[str, BrokerReport]
    silent: dict[str, str]  # why each other host of the inventory gave no report
    settings: Settings
    move: Move | None
    zookeeper: str  # as the probing host reaches it
    state_dir: str  # of that host
    has_every_broker: bool  # whether a live one that gave no report is a mistake in the inventory

    @property
    def is_plain(self) -> bool:
        """Whether every broker is to restart, with no new settings."""
        return not self.move and not self.settings.has_roll_settings


@dataclass(frozen=True)
class Move:
    """What phase 2 or a rollback asks of the roll."""

    settings: dict[str, dict[str, str]]  # by broker
    revert: bool
    hosts: list[str]
    through_servers: list[int]
    zookeeper: str
    probe: str  # the host that plans and monitors


@dataclass(frozen=True)
class ClearedBroker:
    """One that may be restarted, with what it takes to tell from its own host that the cluster has let it go."""

    host: str
    id: int
    epoch: int | None  # of its registration, if that is to end
    isr_samples: dict[str, int]  # partitions whose ISR it must leave: a number by its topic
    zookeeper: str
    cluster_id: str | None


Clearance = Dict[str, ClearedBroker]


@dataclass(frozen=True)
class BatchOutcome:
    late: list[str] = field(default_factory=list)  # hosts that are not registered. With none, the batch is back.
    next_clearance: Clearance | None = None
    is_over: bool = False  # it was the last, or the user has asked for a stop
    notes: list[str] = field(default_factory=list)
