"""What a guard is told about its attempt, and what phase 3 is told by the survey."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypedDict

from .._zookeeper.ensemble import Ensembles, Server
from .settlement import AttemptStatus

IGNORES_ACLS = (
    "The source ignores ACLs (skipACL), or takes the brokers for super users, so no seal could keep them out. Have its "
    "owner block the brokers' hosts there after phase 3, and set zk_migration_seal=false."
)


class Registrations(TypedDict):
    """What stands still in Kafka unless a broker is bounced."""

    brokers: dict[str, list[int]]  # by id: the czxid and the session of its znode
    controller_epoch: int | None  # not known without the source


class CutoverPlan(TypedDict):
    attempt: int
    dest_servers: list[Server]
    source_hosts: list[str]
    source_ports: list[int]
    timer_seconds: float
    expiry_seconds: float | None  # after which the source may expire a broker
    patience_seconds: float
    registrations: Registrations
    source_is_lost: bool  # so no observer serves; plans of the first release lack this key


class AttemptFacts(AttemptStatus):
    carried_out: bool  # its files and rules are in their last form, though it may not serve
    plan: CutoverPlan | None
    last_zxid: int | None  # on this host's disk when it was severed
    seconds: float | None  # from blocking its clients until it served again
    troubles: list[str]


@dataclass(frozen=True)
class Cutover:
    """Where the cutover stands."""

    ensembles: Ensembles
    plan: CutoverPlan | None  # of the next attempt, or of the one that went through
    is_promoted: bool
    is_without_source: bool  # none of its servers answers, and the user has given it up
    to_fence: dict[str, list[int]]  # promoted dests, with their quorum and election ports
    cut: int  # the last zxid that every dest had on disk when it was severed
