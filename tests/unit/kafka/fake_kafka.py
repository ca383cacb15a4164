"""A fake Kafka cluster, as the znodes that a real one would keep."""

import json
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.metadata import Metadata
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.pace import Pace

CHROOT = "/kafka"
CLUSTER_ID = "fake-cluster"

Key = tuple[str, int]


@dataclass
class FakeKafka:
    live: set[int]
    replicas: dict[Key, list[int]]
    controller: int | None = 1
    kraft_epoch: int = -1
    isr: dict[Key, list[int]] = field(default_factory=dict)
    """Full where not given."""
    moving: set[Key] = field(default_factory=set)
    requested_moves: dict[Key, list[int]] = field(default_factory=dict)
    min_isr: dict[str, int] = field(default_factory=dict)
    """By path below /config, such as "topics/orders" or "brokers/<default>"."""
    racks: dict[int, str] = field(default_factory=dict)

    def isr_of(self, key: Key) -> list[int]:
        return self.isr.get(key, self.replicas[key])

    def stop(self, broker: int) -> list[Key]:
        """As in Kafka, the last member of an ISR stays in it. Returns the partitions that changed."""
        self.live.discard(broker)
        if self.controller == broker:
            self.controller = min(self.live, default=None)
        held = self._held_by(broker)
        for key in held:
            self.isr[key] = [other for other in self.isr_of(key) if other != broker] or self.isr_of(key)
        return held

    def catch_up(self, broker: int) -> list[Key]:
        held = [key for key in self._held_by(broker) if self.live.intersection(self.isr_of(key))]
        for key in held:
            self.isr[key] = list(dict.fromkeys([*self.isr_of(key), broker]))
        return held

    def znodes(self) -> Iterator[tuple[str, bytes]]:
        """Parents before their children."""
        parents = "/admin /brokers /brokers/ids /brokers/topics /cluster /config /config/brokers /config/topics"
        yield from ((CHROOT + path, b"") for path in ["", *parents.split()])
        yield _znode("/cluster/id", id=CLUSTER_ID)
        if self.controller is not None:
            yield self.controller_znode()
        yield from map(self.registration_znode, self.live)
        if self.requested_moves:
            moves = self.requested_moves.items()
            requests = [{"topic": key[0], "partition": key[1], "replicas": target} for key, target in moves]
            yield _znode("/admin/reassign_partitions", partitions=requests)
        topics: dict[str, dict[int, list[int]]] = {}
        for (topic, number), replicas in self.replicas.items():
            topics.setdefault(topic, {})[number] = replicas
        for path in {*self.min_isr, *(f"topics/{topic}" for topic in topics)}:
            config = {"min.insync.replicas": str(self.min_isr[path])} if path in self.min_isr else {}
            yield _znode(f"/config/{path}", config=config)
        for topic, partitions in topics.items():
            adding = {number: each[-1:] for number, each in partitions.items() if (topic, number) in self.moving}
            yield _znode(f"/brokers/topics/{topic}", partitions=partitions, adding_replicas=adding)
            yield f"{CHROOT}/brokers/topics/{topic}/partitions", b""
            for number in partitions:
                yield f"{CHROOT}/brokers/topics/{topic}/partitions/{number}", b""
                yield self.state_znode((topic, number))

    def controller_znode(self) -> tuple[str, bytes]:
        return _znode("/controller", brokerid=self.controller, kraftControllerEpoch=self.kraft_epoch)

    def registration_znode(self, broker: int) -> tuple[str, bytes]:
        endpoints = [f"PLAINTEXT://kafka-{broker}.invalid:9092"]
        return _znode(f"/brokers/ids/{broker}", endpoints=endpoints, rack=self.racks.get(broker))

    def state_znode(self, key: Key) -> tuple[str, bytes]:
        isr = self.isr_of(key)
        leader = next((broker for broker in isr if broker in self.live), -1)
        path = f"/brokers/topics/{key[0]}/partitions/{key[1]}/state"
        return _znode(path, controller_epoch=1, leader=leader, leader_epoch=0, isr=isr)

    def _held_by(self, broker: int) -> list[Key]:
        return [key for key, replicas in self.replicas.items() if broker in replicas]


class FakeSession:
    """Serves the fake cluster from memory, as it was at the last `sync`."""

    reads_in_bulk = False
    pace = Pace(0)

    def __init__(self, kafka: FakeKafka) -> None:
        self._kafka = kafka
        self._zxids = count(1)
        self.tree: dict[str, tuple[bytes, SimpleNamespace]] = {}
        self.paths_read: list[str] = []
        self.sync()

    def sync(self) -> None:
        self.last_zxid = next(self._zxids)
        stat = SimpleNamespace(czxid=self.last_zxid, mzxid=self.last_zxid, ephemeralOwner=1 << 56)
        old = self.tree
        self.tree = {
            path: old[path] if path in old and old[path][0] == data else (data, stat)
            for path, data in self._kafka.znodes()
        }

    def get(self, path: str):
        self.paths_read.append(path)
        return self.tree.get(path)

    def get_all(self, paths: Iterable[str]):
        return map(self.get, paths)

    def children(self, path: str) -> list[str]:
        return [name for parent, _, name in (each.rpartition("/") for each in self.tree) if parent == path]


class FakeMetadata(Metadata):
    def __init__(self, kafka: FakeKafka) -> None:
        super().__init__(FakeSession(kafka), CHROOT)

    def _changes_since(self, zxid):
        tree = self.session.tree
        return SimpleNamespace(among=lambda paths: {p for p in paths if p not in tree or tree[p][1].mzxid > zxid})


def placement(brokers: int, partitions: int, rackless_share: float = 0, seed: int = 0) -> dict[Key, list[int]]:
    """Three replicas, at random, in topics of 20 partitions. Brokers are dealt to three racks in turn."""
    chance = random.Random(seed)
    ids = range(1, brokers + 1)

    def replicas(index: int) -> list[int]:
        if index < rackless_share * partitions:
            return chance.sample(ids, 3)
        return [chance.choice(ids[rack::3]) for rack in chance.sample(range(3), 3)]

    return {(f"topic{index // 20}", index % 20): replicas(index) for index in range(partitions)}


def _znode(path: str, **fields: object) -> tuple[str, bytes]:
    return CHROOT + path, json.dumps({"version": 1, **fields}).encode()
