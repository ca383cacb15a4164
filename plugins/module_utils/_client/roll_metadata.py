"""Reading a Kafka cluster's brokers, partitions and settings from ZooKeeper."""

from __future__ import annotations

import json
from typing import Any, Iterable, Iterator, Mapping, NamedTuple, Sequence

from .._model.partitions import MIN_ISR, MinIsr, Partition, State, parse_assignment
from .bulk import data_of
from .roll_changes import changed_since
from .session import Session


class Registration(NamedTuple):
    epoch: int  # the znode's czxid, new with every session
    hosts: frozenset[str]  # as it advertises them
    session: int


class Metadata:
    """Every call reads afresh."""

    def __init__(self, session: Session, chroot: str) -> None:
        self.session = session
        self.chroot = chroot

    def cluster_id(self) -> str | None:
        found: str | None = self._json("/cluster/id").get("id")
        return found

    def controller(self) -> int | None:
        found: int | None = self._json("/controller").get("brokerid")
        return found

    def has_kraft_controller(self) -> bool:
        return bool(self._json("/controller").get("kraftControllerEpoch", -1) >= 0)

    def broker_ids(self) -> set[int]:
        return set(map(int, self.session.children(f"{self.chroot}/brokers/ids")))

    def registrations(self, brokers: Iterable[int]) -> dict[int, Registration]:
        """Those of these brokers that are registered."""
        ids = list(brokers)
        answers = self.session.get_all(f"{self.chroot}/brokers/ids/{broker}" for broker in ids)
        return {
            broker: Registration(answer[1].czxid, _advertised_hosts(answer[0]), answer[1].ephemeralOwner)
            for broker, answer in zip(ids, answers)
            if answer
        }

    def topics(self) -> list[str]:
        """All but those being deleted, whose partitions go offline on purpose."""
        doomed = self.session.children(f"{self.chroot}/admin/delete_topics")
        return sorted(set(self.session.children(f"{self.chroot}/brokers/topics")).difference(doomed))

    def changed_topics(self, topics: Sequence[str], zxid: int) -> list[str]:
        """Those that were created, extended or reassigned after this transaction."""
        changed = changed_since(self.session, zxid, [self._topic_path(topic) for topic in topics])
        return [topic for topic in topics if self._topic_path(topic) in changed]

    def partitions(self, topics: Sequence[str]) -> list[Partition]:
        found = self._data_of([self._topic_path(topic) for topic in topics])
        return [partition for topic, data in zip(topics, found) if data for partition in parse_assignment(topic, data)]

    def with_requested_moves(self, partitions: Iterable[Partition]) -> Iterator[Partition]:
        """Add the reassignments that old tools ask for in a znode of their own."""
        targets = self._requested_moves()
        for partition in partitions:
            # Kafka can leave a request there for good, with nothing left to move.
            if (target := targets.get(partition[:2])) and set(target) != set(partition.replicas):
                replicas = tuple(dict.fromkeys([*partition.replicas, *target]))
                yield partition._replace(replicas=replicas, is_moving=True)
            else:
                yield partition

    def topics_with_requested_moves(self) -> set[str]:
        return {topic for topic, _ in self._requested_moves()}

    def states(self, partitions: Sequence[Partition]) -> dict[Partition, State]:
        paths = [f"{self._topic_path(each.topic)}/partitions/{each.number}/state" for each in partitions]
        return dict(zip(partitions, map(State.parse, self._data_of(paths))))

    def min_isr(self, topics: Iterable[str], in_files: Mapping[int, int]) -> MinIsr:
        of_brokers = self._min_isr_of("brokers", self.session.children(f"{self.chroot}/config/brokers"))
        cluster_default = of_brokers.pop("<default>", None)
        return MinIsr(
            self._min_isr_of("topics", list(topics)),
            {int(name): value for name, value in of_brokers.items() if name.isdigit()},
            cluster_default,
            in_files,
        )

    def _requested_moves(self) -> dict[tuple[str, int], list[int]]:
        try:
            requests = self._json("/admin/reassign_partitions")["partitions"]
            return {(request["topic"], request["partition"]): request["replicas"] for request in requests}
        except (ValueError, KeyError, TypeError):
            return {}  # People write this znode by hand, and Kafka passes over one that it cannot read.

    def _min_isr_of(self, kind: str, names: Sequence[str]) -> dict[str, int]:
        found = self._data_of([f"{self.chroot}/config/{kind}/{name}" for name in names])
        configs = (json.loads(data or b"{}").get("config", {}) for data in found)
        return {name: int(config[MIN_ISR]) for name, config in zip(names, configs) if MIN_ISR in config}

    def _data_of(self, paths: Sequence[str]) -> Iterator[bytes | None]:
        return data_of(self.session, paths)

    def _topic_path(self, topic: str) -> str:
        return f"{self.chroot}/brokers/topics/{topic}"

    def _json(self, path: str) -> dict[str, Any]:
        answer = self.session.get(self.chroot + path)
        return json.loads(answer[0]) if answer and answer[0] else {}


def _advertised_hosts(registration: bytes) -> frozenset[str]:
    endpoints = json.loads(registration).get("endpoints", ())
    return frozenset(each.partition("://")[2].rpartition(":")[0].strip("[]") for each in endpoints)
