"""A finding: where, why, what to do, and which goals it stands in the way of."""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence

from ..wording import some_of

# Goals beside the tags: the end of phase 3, and the half of a rollback that follows the brokers' return.
CONFIRM = "confirm"
RESTORE = "restore"

PHASES = ("preflight", "phase1", "phase2", "phase3")
PROOFS = (CONFIRM, "verify")
RETURNS = ("rollback", RESTORE)

IGNORES_ACLS = (
    "The source ignores ACLs (skipACL), or takes the brokers for super users, so no seal could keep them out. Have its "
    "owner block the brokers' hosts there after phase 3, and set zk_migration_seal=false."
)


class Finding(NamedTuple):
    where: str
    text: str
    blocks: Sequence[str] = ()


def headline(goal: str) -> str:
    special = {
        RESTORE: "The brokers are back on the source, but the dests cannot be restored yet.",
        "preflight": "These stand in the way of the migration.",
        "verify": "The migration cannot be verified.",
    }
    return special.get(goal, f"Refusing {goal}.")


def lines(findings: Iterable[Finding]) -> list[str]:
    """One line for all the hosts that have the same trouble."""
    places: dict[str, list[str]] = {}
    for finding in findings:
        places.setdefault(finding.text, []).append(finding.where)
    return [f"{some_of(where)}: {text}" for text, where in places.items()]
