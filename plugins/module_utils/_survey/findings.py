"""A finding: where, why, what to do, and which goals it stands in the way of."""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence

from .._core.errors import some_of

# Goals beside the tags: the ends of a rehearsal and of phase 3, and what a rollback does once the brokers are back.
REHEARSED = "rehearsed"
CONFIRM = "confirm"
RESTORE = "restore"

PHASES = ("preflight", "phase1", "rehearse", "phase2", "phase3")
PROOFS = (CONFIRM, "verify")
RETURNS = ("rollback", RESTORE)
EVERYTHING = (*PHASES, REHEARSED, *RETURNS, *PROOFS)

IF_SOURCE_IS_LOST = (
    "If it will never return, set zk_migration_source_is_lost=true: see 'The source is lost' in docs/runbook.md."
)


class Finding(NamedTuple):
    where: str
    text: str
    blocks: Sequence[str] = ()


def lines(findings: Iterable[Finding]) -> list[str]:
    """One line for all the hosts that have the same trouble."""
    places: dict[str, list[str]] = {}
    for finding in findings:
        places.setdefault(finding.text, []).append(finding.where)
    return [f"{some_of(where)}: {text}" for text, where in places.items()]
