"""Findings until the promotion, when no server of the source answers and the user has given it up."""

from __future__ import annotations

from typing import Iterator

from .checks_before import of_agents, of_reach
from .findings import EVERYTHING, Finding
from .situation import Situation

_ALL_BUT_PHASE3 = [goal for goal in EVERYTHING if goal != "phase3"]


def findings(situation: Situation) -> Iterator[Finding]:
    yield Finding("source", "It is lost, and Kafka has no ZooKeeper. Run --tags phase3.", _ALL_BUT_PHASE3)
    for check in (of_reach, _dests, _brokers, of_agents):
        yield from check(situation)


def _dests(situation: Situation) -> Iterator[Finding]:
    hosts = situation.hosts
    for name, dest in {} if hosts.is_unsettled else hosts.dests.items():
        if dest.mode == "observer":
            text = "It serves as an observer, so the source has a leader. Open the way from the brokers to the source."
        elif not dest.joined or dest.myid not in hosts.dest_ids:
            text = "It did not join the source with the others. List the hosts that phase 1 joined as the dests."
        elif dest.drift:
            text = f"Something else changed {', '.join(dest.drift)} in its config. Put that back."
        elif dest.logs.problem:
            text = f"{dest.logs.problem} Stop ZooKeeper there and move version-2 aside, so that it gets another's copy."
        else:
            continue
        yield Finding(name, text, ("phase3",))


def _brokers(situation: Situation) -> Iterator[Finding]:
    """Should the source return, such a broker could go there, and no seal would stop it."""
    hosts = situation.hosts
    for name, broker in hosts.brokers.items():
        if cause := situation.broker_settings.why_not_moved(name):
            setting = f"zookeeper.connect={hosts.dest_connect}"
            if broker.started_at is None:
                yield Finding(name, f"{cause}. Give it {setting} before you start it.")
            else:
                yield Finding(name, f"{cause}. Stop it, and give it {setting}.", ("phase3",))
