"""Reading a Kafka cluster's brokers, partitions and settings from ZooKeeper."""

from __future__ import annotations

import json
from contextlib import contextmanager
from enum import Enum
from typing import Any, Iterable, Iterator, Mapping, NamedTuple, Sequence, cast

from .._core.endpoints import ConnectString
from .._core.zxid import unsigned
from .._zookeeper.bulk import data_of, nodes_of
from .._zookeeper.session import TIMEOUT_SECONDS, Session, connect
from .._zookeeper.watches import Changes
from .partitions import MIN_ISR, Cluster, MinIsr, Partition, State, parse_assignment


class Registration(NamedTuple):
    epoch: int  # the znode's czxid, new with every session
    hosts: frozenset[str]  # as it advertises them
    session: int
    rack: str | None


class KraftMigration(Enum):
    NONE = "none"
    BEGUN = "begun"  # or reverted, with its znode left behind
    HAS_THE_CONTROLLER = "has the controller"  # and ZooKeeper only a lagging copy of the ISRs


class Metadata:
    """Every call reads afresh."""

    def __init__(self, session: Session, chroot: str) -> None:
        self.session = session
        self.chroot = chroot
        self._changes: dict[int, Changes] = {}

    def cluster_id(self) -> str | None:
        return cast("str | None", self._json("/cluster/id").get("id"))

    def controller(self) -> int | None:
        return cast("int | None", self._json("/controller").get("brokerid"))

    def controller_epoch(self) -> int | None:
        return int(data) if (data := self._data("/controller_epoch")) else None

    def kraft_migration(self) -> KraftMigration:
        if self._json("/controller").get("kraftControllerEpoch", -1) >= 0:
            return KraftMigration.HAS_THE_CONTROLLER
        # zookeeper-security-migration.sh leaves an empty one.
        return KraftMigration.BEGUN if self._data("/migration") else KraftMigration.NONE

    def cluster(self, min_isr_in_files: Mapping[int, int]) -> tuple[Cluster, list[Partition]]:
        """All of it, and its partitions as their topics' znodes have them."""
        zxid, topics = self.session.last_zxid, self.topics()
        assigned, min_isr = self.partitions(topics), self.min_isr(topics, min_isr_in_files)
        states = self.states(list(self.with_requested_moves(assigned)))
        brokers = self.registrations()
        registered = {broker: each.hosts for broker, each in brokers.items()}
        racks = {broker: each.rack for broker, each in brokers.items() if each.rack}
        return Cluster(self.cluster_id(), zxid, self.controller(), registered, states, min_isr, racks), assigned

    def broker_ids(self) -> set[int]:
        return set(map(int, self.session.children(f"{self.chroot}/brokers/ids")))

    def registrations(self, brokers: Iterable[int] | None = None) -> dict[int, Registration]:
        """Of all brokers, or of those of these that are registered."""
        ids = list(self.broker_ids() if brokers is None else brokers)
        nodes = nodes_of(self.session, [f"{self.chroot}/brokers/ids/{broker}" for broker in ids])
        return {broker: _registration(*node) for broker, node in zip(ids, nodes) if node}

    def topics(self) -> list[str]:
        """All but those being deleted, whose partitions go offline on purpose."""
        doomed = self.session.children(f"{self.chroot}/admin/delete_topics")
        return sorted(set(self.session.children(f"{self.chroot}/brokers/topics")).difference(doomed))

    def changed_topics(self, topics: Sequence[str], zxid: int) -> list[str]:
        """Those that were created, extended or reassigned after this transaction."""
        return self._changed_under("/brokers/topics", topics, zxid)

    def reconfigured_topics(self, topics: Sequence[str], zxid: int) -> list[str]:
        return self._changed_under("/config/topics", topics, zxid)

    def partitions(self, topics: Sequence[str]) -> list[Partition]:
        found = data_of(self.session, [self._topic_path(topic) for topic in topics])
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
        return dict(zip(partitions, map(State.parse, data_of(self.session, paths))))

    def min_isr(self, topics: Iterable[str], in_files: Mapping[int, int]) -> MinIsr:
        of_brokers = self._min_isr_of("brokers", self.session.children(f"{self.chroot}/config/brokers"))
        cluster_default = of_brokers.pop("<default>", None)
        return MinIsr(
            self._min_isr_of("topics", list(topics)),
            {int(name): value for name, value in of_brokers.items() if name.isdigit()},
            cluster_default,
            in_files,
        )

    def _changed_under(self, parent: str, names: Sequence[str], zxid: int) -> list[str]:
        paths = [f"{self.chroot}{parent}/{name}" for name in names]
        changed = self._changes_since(zxid).among(paths)
        return [name for name, path in zip(names, paths) if path in changed]

    def _changes_since(self, zxid: int) -> Changes:
        return self._changes.setdefault(zxid, Changes(self.session, zxid))

    def _requested_moves(self) -> dict[tuple[str, int], list[int]]:
        try:
            requests = self._json("/admin/reassign_partitions")["partitions"]
            return {(request["topic"], request["partition"]): request["replicas"] for request in requests}
        except (ValueError, KeyError, TypeError):
            return {}  # People write this znode by hand, and Kafka passes over one that it cannot read.

    def _min_isr_of(self, kind: str, names: Sequence[str]) -> dict[str, int]:
        found = data_of(self.session, [f"{self.chroot}/config/{kind}/{name}" for name in names])
        configs = (json.loads(data or b"{}").get("config", {}) for data in found)
        return {name: int(config[MIN_ISR]) for name, config in zip(names, configs) if MIN_ISR in config}

    def _topic_path(self, topic: str) -> str:
        return f"{self.chroot}/brokers/topics/{topic}"

    def _data(self, path: str) -> bytes:
        answer = self.session.get(self.chroot + path)
        return answer[0] if answer else b""

    def _json(self, path: str) -> dict[str, Any]:
        return cast("dict[str, Any]", json.loads(self._data(path) or b"{}"))


@contextmanager
def metadata_at(zookeeper: str, timeout: float = TIMEOUT_SECONDS) -> Iterator[Metadata]:
    """From a server of this connect string that has caught up with its leader."""
    address = ConnectString.parse(zookeeper)
    with connect(address.endpoints, timeout) as session:
        session.sync()
        yield Metadata(session, address.chroot)


def _registration(data: bytes, stat: Any) -> Registration:
    fields = json.loads(data)
    hosts = (each.partition("://")[2].rpartition(":")[0].strip("[]") for each in fields.get("endpoints", ()))
    return Registration(stat.czxid, frozenset(hosts), unsigned(stat.ephemeralOwner), fields.get("rack"))
