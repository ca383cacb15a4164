"""What a guard is told about its attempt, and what phase 3 is told by the survey."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypedDict

from .._zookeeper.ensemble import Ensembles, Server
from .protocol import Place, places
from .settlement import AttemptStatus

IGNORES_ACLS = (
    "The source ignores ACLs (skipACL), or takes the brokers for super users, so no seal could keep them out. Have its "
    "owner block the brokers' hosts there after phase 3, and set zk_migration_seal=false."
)


# Why an attempt with a standby was undone, where that bears on the next: a voter did not start, or writes spoiled it.
Cause = Literal["voter", "writes"]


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
    # Plans of the first release lack the rest.
    source_is_lost: bool  # so no observer serves
    chroot: str
    standby_size: int  # it is made of the last of `dest_servers`
    reason: str  # why there is a standby, or none


class AttemptFacts(AttemptStatus):
    carried_out: bool  # its files and rules are in their last form, though it may not serve
    plan: CutoverPlan | None
    last_zxid: int | None  # on this host's disk when it was severed
    seconds: float | None  # from the start of the window until it served again
    troubles: list[str]
    causes: dict[int, Cause]  # of this and all earlier attempts, by their numbers


def standby_of(plan: CutoverPlan) -> list[Server]:
    servers = plan["dest_servers"]
    return servers[len(servers) - plan.get("standby_size", 0) :]


def place_of(plan: CutoverPlan, server: Server) -> Place:
    servers = plan["dest_servers"]
    return places(len(servers), plan.get("standby_size", 0))[servers.index(server)]


@dataclass(frozen=True)
class Cutover:
    """Where the cutover stands."""

    ensembles: Ensembles
    plan: CutoverPlan | None  # of the next attempt, or of the one that went through
    is_promoted: bool
    is_without_source: bool  # none of its servers answers, and the user has given it up
    to_fence: dict[str, list[int]]  # promoted dests, with their quorum and election ports
    cut: int  # the last zxid that every dest had on disk when it was severed
