"""Findings once the dest is an ensemble of its own."""

from __future__ import annotations

from typing import Iterator

from .._core.endpoints import AUTHORIZER_URL
from .._core.zxid import to_hex
from .findings import IF_SOURCE_IS_LOST, PROOFS, Finding
from .situation import Situation

_REBUILD = "See 'A dest is lost after the promotion' in docs/runbook.md."


def findings(situation: Situation) -> Iterator[Finding]:
    for check in (_dests, _source, _brokers):
        yield from check(situation)


def _dests(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    for name, problem in hosts.unread_dests.items():
        yield Finding(name, f"{problem} Then run --tags phase3 again.", PROOFS)
    for name, dest in hosts.dests.items():
        if not dest.attempt and not situation.is_member(name):
            yield Finding(name, f"It is not a member of the new ensemble. {_REBUILD}", PROOFS)
        elif dest.attempt and not dest.attempt["finished"]:
            yield Finding(name, "It is not yet a serving voter. Mend that, and run --tags phase3 again.", PROOFS)
        elif dest.drift:
            text = f"Something else changed {', '.join(dest.drift)} in its config. {_REBUILD}"
            yield Finding(name, text, PROOFS)
        elif dest.mode not in ("leader", "follower"):
            yield Finding(name, "ZooKeeper is not serving. Start it, or see its log.", PROOFS)
        elif not dest.fenced and hosts.needs_fence:
            yield Finding(name, "Its fence is down, as after a reboot. Run --tags phase3 again.", PROOFS)
    # Every dest logs every write, so one that can tell what the dest's clients have written is enough.
    if not situation.hosts.is_cleaned and all(dest.logs.problem for dest in hosts.dests.values()):
        for name, dest in hosts.dests.items():
            yield Finding(name, f"{dest.logs.problem} {_REBUILD}", ("verify",))
    if silence := situation.cluster.kafka_problem:
        yield Finding("dest", silence, PROOFS)


def _source(situation: Situation) -> Iterator[Finding]:
    hosts, cluster = situation.hosts, situation.cluster
    if hosts.was_promoted_without_source:
        yield Finding(
            "dest",
            f"It was promoted without the source, from a copy that ends at zxid {to_hex(hosts.cut)}. Any write that "
            "the source took after that is missing, such as a new topic, a config or a change of an ISR.",
        )
    if situation.is_without_source:
        yield Finding("source", "It is lost, so no seal can be checked. If it returns, run --tags phase3 at once.")
    elif not hosts.settings.seal:
        yield Finding("source", "It is not sealed, by your choice. A broker that is sent back there loses messages.")
    elif problem := cluster.source_problem:
        way_on = f" {IF_SOURCE_IS_LOST}" if cluster.is_source_down and not hosts.is_cleaned else ""
        yield Finding("source", f"The seal cannot be checked. {problem}{way_on}", ("phase3", *PROOFS))
    elif not situation.is_sealed:
        returned = "It has returned. " if hosts.was_promoted_without_source or hosts.keeps_fence else ""
        yield Finding("source", f"{returned}Its stale copy is not sealed. Run --tags phase3 again.", PROOFS)


def _brokers(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    for name, problem in hosts.unread_brokers.items():
        if not hosts.is_excused(name):
            yield Finding(name, problem, ("verify",) if hosts.brokers else ("phase3", *PROOFS))
    for name in hosts.brokers:
        session, blocks = situation.session_of(name), () if hosts.is_excused(name) else ("verify",)
        if not hosts.is_just_the_dests(hosts.brokers[name].connect):
            text = f"Its config does not name the dest. Set zookeeper.connect={hosts.dest_connect}, and restart it."
            yield Finding(name, text, blocks)
        elif keys := situation.broker_settings.left_on_source(name):
            fix = "Run --tags phase2." if keys == [AUTHORIZER_URL] else "Point it at the dest, and restart the broker."
            yield Finding(name, f"Its {' and '.join(keys)} still points at Kafka's znodes on the source. {fix}", blocks)
        elif situation.cluster.kafka and session not in situation.cluster.dest_sessions:
            yield Finding(name, "It is not connected to the dest. Start it, or see its log.", blocks)
