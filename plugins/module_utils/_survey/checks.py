"""Every finding at once, those that refuse a goal, and whether the running servers show that a run has reached it."""

from __future__ import annotations

from typing import Collection, Iterator

from .._core.errors import some_of
from . import checks_after, checks_before, checks_without_source
from .findings import CONFIRM, REHEARSED, RESTORE, RETURNS, Finding
from .situation import Situation

_ORDER = ("phase1", "rehearse", "phase2", "phase3", "verify")
_NO_WAY_BACK = (
    "It has been promoted, so the source's copy is stale and there is no way back. "
    "Run --tags phase3 to finish, then --tags verify."
)
_NOT_PROMOTED = "The cutover did not go through. Mend the cause, and run --tags phase3 again."
_NOT_REHEARSED = Finding("dest", "No rehearsal has passed with today's configs. Run --tags rehearse.")
REFUSAL_HEADLINES = {
    REHEARSED: "The rehearsal has failed. No broker has moved. Fix these, and run the same command again.",
    "rehearse": "Refusing to rehearse.",
    RESTORE: "The brokers are back on the source, but the dests cannot be restored yet.",
    "preflight": "These stand in the way of the migration.",
    "verify": "The migration cannot be verified.",
}
HEADLINES = {
    "phase1": "Phase 1 is not complete.",
    "rehearse": "The rehearsal is not complete.",
    "phase2": "Phase 2 is not complete.",
    "phase3": "Phase 3 is not complete.",
    "cleanup": "The cleanup is not complete.",
    "rollback": "The rollback is not complete.",
}


def findings(situation: Situation) -> list[Finding]:
    before = checks_without_source if situation.is_without_source else checks_before
    stage = checks_after if situation.hosts.is_promoted else before
    return [*stage.findings(situation), *_last_attempt(situation)]


def refusals(situation: Situation, goal: str) -> list[Finding]:
    blocking = [finding for finding in findings(situation) if goal in finding.blocks]
    following = situation.next_tag
    if situation.hosts.is_promoted:
        if goal in RETURNS:
            return [Finding("dest", _NO_WAY_BACK)]
    elif goal == CONFIRM:
        return [Finding("dest", _NOT_PROMOTED), *blocking]
    elif goal == REHEARSED and situation.is_rehearsal_due:
        return blocking or [_NOT_REHEARSED]
    elif not situation.hosts.is_unsettled and goal in _ORDER and following in _ORDER[: _ORDER.index(goal)]:
        return [Finding(goal, f"It is too early. Run --tags {following} first."), *blocking]
    return blocking


def last_of(tags: Collection[str]) -> str | None:
    """Each tag refuses to begin unless those before it are complete, so only a run's last is left to check."""
    return next((tag for tag in reversed(list(HEADLINES)) if tag in tags), None)


def shortfalls(situation: Situation, tag: str, left_on_purpose: Collection[str]) -> list[Finding]:
    """`left_on_purpose` are the brokers that the user's limit kept the roll from reaching."""
    if tag == "phase3":
        return refusals(situation, CONFIRM)
    blocking = [finding for finding in findings(situation) if tag in finding.blocks]
    return [*blocking, *_unfinished(situation, tag, left_on_purpose)]


def _unfinished(situation: Situation, tag: str, left_on_purpose: Collection[str]) -> Iterator[Finding]:
    hosts, again = situation.hosts, f"Run --tags {tag} again."
    if tag == "phase1":
        yield from (Finding(name, f"{reason} {again}") for name, reason in situation.dests_to_join.items())
    if tag in ("phase1", "rehearse"):
        yield from [_NOT_REHEARSED] if situation.is_rehearsal_due and not situation.dests_to_join else ()
    elif tag == "phase2":
        for name in (name for name in situation.brokers_to_move if name not in left_on_purpose):
            cause = situation.broker_settings.why_not_moved(name) or "It is not registered through a dest"
            yield Finding(name, f"{cause}. See what else changes or restarts it. {again}")
    elif tag == "rollback":
        for name in (name for name in situation.brokers_to_return if name not in left_on_purpose):
            yield Finding(name, f"It still names or uses a dest. See what else changes or restarts it. {again}")
        for name, dest in hosts.dests.items():
            if dest.is_backed_up and not left_on_purpose:
                yield Finding(name, f"It has not been restored. {again}")
    elif tag == "cleanup":
        yield from (Finding(name, f"{problem} {again}") for name, problem in hosts.unread_dests.items())
        for name in hosts.dests:
            if not situation.is_cleaned(name):
                yield Finding(name, f"It has not been cleaned up. {again}")


def _last_attempt(situation: Situation) -> Iterator[Finding]:
    """What went wrong in the newest attempt, and whom it bounced."""
    hosts, kafka = situation.hosts, situation.cluster.kafka
    latest = hosts.latest_attempt
    if not latest or not latest["plan"] or not hosts.has_begun:
        return
    for name, attempt in hosts.attempts.items():
        if attempt["attempt"] == latest["attempt"] and not (hosts.is_promoted and attempt["finished"]):
            for trouble in attempt["troubles"]:
                yield Finding(name, f"In attempt {attempt['attempt']} at the cutover, {trouble.rstrip('.')}.")
    if kafka:
        then, now = latest["plan"]["registrations"], kafka.registrations
        if bounced := [n for n, was in then["brokers"].items() if now["brokers"].get(n) != was]:
            yield Finding(f"broker {some_of(bounced)}", "Bounced: its session has ended since the cutover began.")
        if then["controller_epoch"] not in (None, now["controller_epoch"]):
            yield Finding("Kafka", "It has elected a controller since the cutover began.")
