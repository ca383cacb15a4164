"""Whether the running servers show that a run has done what its tags ask."""

from __future__ import annotations

from typing import Collection, Iterator

from . import checks
from .findings import CONFIRM, Finding
from .situation import Situation

HEADLINES = {
    "phase1": "Phase 1 is not complete.",
    "phase2": "Phase 2 is not complete.",
    "phase3": "Phase 3 is not complete.",
    "cleanup": "The cleanup is not complete.",
    "rollback": "The rollback is not complete.",
}


def last_of(tags: Collection[str]) -> str | None:
    """Each tag refuses to begin unless those before it are complete, so only a run's last is left to check."""
    return next((tag for tag in reversed(list(HEADLINES)) if tag in tags), None)


def shortfalls(situation: Situation, tag: str, left_on_purpose: Collection[str]) -> list[Finding]:
    """`left_on_purpose` are the brokers that the user's limit kept the roll from reaching."""
    if tag == "phase3":
        return checks.refusals(situation, CONFIRM)
    blocking = [finding for finding in checks.findings(situation) if tag in finding.blocks]
    return [*blocking, *_unfinished(situation, tag, left_on_purpose)]


def _unfinished(situation: Situation, tag: str, left_on_purpose: Collection[str]) -> Iterator[Finding]:
    hosts, again = situation.hosts, f"Run --tags {tag} again."
    if tag == "phase1":
        yield from (Finding(name, f"{reason} {again}") for name, reason in situation.dests_to_join.items())
    elif tag == "phase2":
        for name in (name for name in situation.brokers_to_move if name not in left_on_purpose):
            cause = situation.settings.why_not_moved(name) or "It is not registered through a dest"
            yield Finding(name, f"{cause}. See what else changes or restarts it. {again}")
    elif tag == "rollback":
        for name in (name for name in situation.brokers_to_return if name not in left_on_purpose):
            yield Finding(name, f"It still names or uses a dest. See what else changes or restarts it. {again}")
        for name, dest in hosts.dests.items():
            if dest["adopted"] and not left_on_purpose:
                yield Finding(name, f"It has not been restored. {again}")
    elif tag == "cleanup":
        yield from (Finding(name, f"{problem} {again}") for name, problem in hosts.unread_dests.items())
        for name, dest in hosts.dests.items():
            if dest["fenced"] or not dest["cleaned"]:
                yield Finding(name, f"It has not been cleaned up. {again}")
