"""Every finding at once, and those that refuse a goal."""

from __future__ import annotations

from typing import Iterator

from ..wording import some_of
from . import checks_after, checks_before
from .findings import CONFIRM, RETURNS, Finding
from .situation import Situation

_ORDER = ("phase1", "phase2", "phase3", "verify")
_NO_WAY_BACK = (
    "It has been promoted, so the source's copy is stale and there is no way back. "
    "Run --tags phase3 to finish, then --tags verify."
)
_NOT_PROMOTED = "The cutover did not go through. Mend the cause, and run --tags phase3 again."


def findings(situation: Situation) -> list[Finding]:
    stage = checks_after if situation.hosts.is_promoted else checks_before
    return [*stage.findings(situation), *_last_attempt(situation)]


def refusals(situation: Situation, goal: str) -> list[Finding]:
    blocking = [finding for finding in findings(situation) if goal in finding.blocks]
    following = situation.next_tag
    if situation.hosts.is_promoted:
        if goal in RETURNS:
            return [Finding("dest", _NO_WAY_BACK)]
    elif goal == CONFIRM:
        return [Finding("dest", _NOT_PROMOTED), *blocking]
    elif (
        not situation.hosts.is_unsettled
        and goal in _ORDER
        and following
        and _ORDER.index(goal) > _ORDER.index(following)
    ):
        return [Finding(goal, f"It is too early. Run --tags {following} first."), *blocking]
    return blocking


def _last_attempt(situation: Situation) -> Iterator[Finding]:
    """What went wrong in the newest attempt, and whom it bounced."""
    hosts, kafka = situation.hosts, situation.cluster["kafka"]
    latest = hosts.latest_attempt
    if not latest or not latest["order"] or not hosts.has_begun:
        return
    for name, attempt in hosts.attempts.items():
        if attempt["attempt"] == latest["attempt"] and not (hosts.is_promoted and attempt["finished"]):
            for trouble in attempt["troubles"]:
                yield Finding(name, f"In attempt {attempt['attempt']} at the cutover, {trouble.rstrip('.')}.")
    if kafka:
        then, now = latest["order"]["witness"], kafka["witness"]
        if bounced := [n for n, was in then["brokers"].items() if now["brokers"].get(n) != was]:
            yield Finding(f"broker {some_of(bounced)}", "Bounced: its session has ended since the cutover began.")
        if then["controller_epoch"] != now["controller_epoch"]:
            yield Finding("Kafka", "It has elected a controller since the cutover began.")
