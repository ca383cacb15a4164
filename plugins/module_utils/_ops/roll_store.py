"""What the probing host keeps between the steps of one run. Every run writes it anew."""

from __future__ import annotations

import json
import shutil
from collections import defaultdict
from pathlib import Path
from typing import AbstractSet, Iterable, TypedDict

from .._client.roll_metadata import Metadata
from .._model.errors import MigrationError
from .._model.partitions import Partition
from .._model.roll_types import Departure, Plan


class Progress(TypedDict):
    plan: Plan
    zookeeper: str
    zxid: int  # the placement is at least as new as this
    departures: dict[str, Departure]  # of the batch that was last cleared
    cleared_at: float
    started_at: float  # 0 until all of that batch has been started
    longest_start: float


class Store:
    def __init__(self, state_dir: str) -> None:
        self._directory = Path(state_dir, "roll")
        self._progress = self._directory / "progress.json"
        self.stop_file = self._directory / "stop"

    def begin(self, plan: Plan, zookeeper: str, zxid: int, partitions: Iterable[Partition]) -> None:
        """File each partition under its brokers, so that a batch reads only its own."""
        held: dict[int, list[str]] = defaultdict(list)
        for partition in partitions:
            line = json.dumps(partition)
            for broker in partition.replicas:
                held[broker].append(line)
        shutil.rmtree(self._directory, ignore_errors=True)
        self._directory.mkdir(mode=0o700, parents=True)
        for broker in plan["ids"].values():
            self._placement(broker).write_text(f"[{','.join(held[broker])}]")
        self.save(
            Progress(
                plan=plan, zookeeper=zookeeper, zxid=zxid, departures={}, cleared_at=0, started_at=0, longest_start=0
            )
        )

    def save(self, progress: Progress) -> None:
        partial = self._progress.with_suffix(".partial")
        partial.write_text(json.dumps(progress))
        partial.replace(self._progress)

    def load(self, plan_id: float) -> Progress:
        if self._progress.exists():
            progress: Progress = json.loads(self._progress.read_text())
            if progress["plan"]["id"] == plan_id:
                return progress
        raise MigrationError("Another run has taken over this roll. Let that one finish it.")

    def partitions_of(self, brokers: AbstractSet[int], metadata: Metadata, zxid: int) -> list[Partition]:
        """What these brokers hold now. Only topics that have changed since the plan are read again."""
        topics = metadata.topics()
        changed = metadata.changed_topics(topics, zxid)
        unchanged = set(topics).difference(changed)
        filed = {
            Partition(topic, number, tuple(replicas), is_moving)
            for broker in brokers
            for topic, number, replicas, is_moving in json.loads(self._placement(broker).read_text())
            if topic in unchanged
        }
        # Old tools' requests are not in the topics' znodes yet, and may bring partitions to these brokers.
        requested = metadata.topics_with_requested_moves() & unchanged
        current = {*filed, *metadata.partitions([*changed, *requested])}
        partitions = metadata.with_requested_moves(sorted(current))
        return [partition for partition in partitions if not brokers.isdisjoint(partition.replicas)]

    def _placement(self, broker: int) -> Path:
        return self._directory / f"broker-{broker}.json"
