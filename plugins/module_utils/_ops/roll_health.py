"""Whether Kafka is healthy, as ZooKeeper shows it."""

from __future__ import annotations

from typing import Collection

from .._client.roll_metadata import Metadata
from .._client.session import Session
from .._model.partitions import counted
from .._model.wording import some_of


def health_findings(
    session: Session, chroot: str, excused_broker_ids: Collection[int], excused_topics: Collection[str]
) -> list[str]:
    """The cause and the fix of each kind of trouble. Empty for a healthy cluster."""
    metadata = Metadata(session, chroot)
    session.sync()
    excused = set(excused_topics)
    partitions = metadata.with_requested_moves(metadata.partitions(metadata.topics()))
    states = metadata.states([each for each in partitions if not each.is_among(excused)])
    live = metadata.broker_ids()

    offline = [each for each, state in states.items() if state.leader not in live]
    moving = [each for each in states if each.is_moving]
    lagging = {
        each: behind
        for each, state in states.items()
        if state.leader in live and not each.is_moving
        if (behind := set(each.replicas).difference(live.intersection(state.isr), excused_broker_ids))
    }

    findings = []
    if metadata.controller() is None:
        findings.append("Kafka has no controller: wait for the election, or look in the brokers' logs.")
    if offline:
        findings.append(
            f"Kafka has {counted(offline)} offline: bring a replica back, "
            "or name the topics in zk_migration_excused_topics."
        )
    if lagging:
        brokers = sorted({broker for behind in lagging.values() for broker in behind})
        findings.append(
            f"Kafka has {counted(list(lagging))} with a replica out of the ISR, on broker "
            f"{some_of(brokers)}: wait for it to catch up, or name it in zk_migration_excused_brokers."
        )
    if moving:
        findings.append(
            f"Kafka is reassigning {counted(moving)}: wait for that to end, "
            "or name the topics in zk_migration_excused_topics."
        )
    return findings
