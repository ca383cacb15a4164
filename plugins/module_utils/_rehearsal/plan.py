"""What a rehearsal is told, and what it finds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, NamedTuple, TypedDict

from .._zookeeper.ensemble import Server

PASSED, FAILED, INTERRUPTED, OPEN = "passed", "failed", "interrupted", "open"


@dataclass(frozen=True)
class RehearsalPlan:
    number: int
    dest_servers: list[Server]
    source_hosts: list[str]
    source_ports: list[int]
    patience_seconds: float
    is_due: bool
    clients: list[str]  # of the dests, each with what to do about it


class Timings(NamedTuple):
    election_seconds: float  # from the JVM's start until it served as a voter
    write_seconds: float


class Verdict(TypedDict):
    outcome: str
    election_seconds: float | None
    write_seconds: float | None
    causes: dict[str, str]  # of a failure, by dest


def verdict(results: Mapping[str, Timings | str], size: int) -> Verdict:
    """From each dest's timings, or what went wrong there. A run that ends another's rehearsal has none."""
    causes = {name: result for name, result in results.items() if isinstance(result, str)}
    timings = [result for result in results.values() if not isinstance(result, str)]
    if causes or not timings or len(timings) < size:
        outcome = FAILED if causes else INTERRUPTED
        return Verdict(outcome=outcome, election_seconds=None, write_seconds=None, causes=causes)
    # The others also waited for the last to be started, which in a cutover they do not.
    election, write = min(each.election_seconds for each in timings), max(each.write_seconds for each in timings)
    return Verdict(outcome=PASSED, election_seconds=election, write_seconds=write, causes={})
