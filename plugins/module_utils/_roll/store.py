"""What the probing host keeps between the steps of one run. Every run writes it anew."""

from __future__ import annotations

import json
import shutil
from collections import defaultdict
from dataclasses import replace
from typing import AbstractSet, Iterable

from .._core.errors import MigrationError
from .._host import files
from .._kafka.metadata import Metadata
from .._kafka.partitions import MinIsr, Partition
from .plan import Plan


class Store:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.stop_file = files.expanded(plan.state_dir) / "roll" / "stop"
        self._directory = self.stop_file.with_name(f"plan-{plan.id}")
        self._min_isr_file = self._directory / "min-isr.json"

    def begin(self, partitions: Iterable[Partition], min_isr: MinIsr) -> None:
        """File each partition under its brokers, so that a batch reads only its own."""
        held: dict[int, list[str]] = defaultdict(list)
        for partition in partitions:
            line = json.dumps(partition)
            for broker in partition.replicas:
                held[broker].append(line)
        shutil.rmtree(self._directory.parent, ignore_errors=True)
        self._directory.parent.mkdir(mode=0o700, parents=True)
        self._directory.mkdir()
        self._min_isr_file.write_text(json.dumps(min_isr.of_topics))
        for broker in self._plan.ids.values():
            (self._directory / f"{broker}.json").write_text(f"[{','.join(held[broker])}]")

    def refuse_if_replaced(self) -> None:
        if not self._directory.is_dir():
            raise MigrationError("Another run has taken over this roll. Let that one finish it.")

    def partitions_of(self, brokers: AbstractSet[int], metadata: Metadata) -> list[Partition]:
        """What these brokers hold now. Only topics that have changed since the plan are read again."""
        topics = metadata.topics()
        changed = metadata.changed_topics(topics, self._plan.zxid)
        unchanged = set(topics).difference(changed)
        filed = {
            Partition(topic, number, tuple(replicas), is_moving)
            for broker in brokers
            for topic, number, replicas, is_moving in json.loads((self._directory / f"{broker}.json").read_text())
            if topic in unchanged
        }
        # Old tools' requests are not in the topics' znodes yet, and may bring partitions to these brokers.
        requested = metadata.topics_with_requested_moves() & unchanged
        current = {*filed, *metadata.partitions([*changed, *requested])}
        partitions = metadata.with_requested_moves(sorted(current))
        return [partition for partition in partitions if not brokers.isdisjoint(partition.replicas)]

    def min_isr_of(self, topics: AbstractSet[str], metadata: Metadata) -> MinIsr:
        """As it is now. Only the topics' configs that have changed since the plan are read again."""
        changed = metadata.reconfigured_topics(sorted(topics), self._plan.zxid)
        current = metadata.min_isr(changed, self._plan.rules.min_isr.in_files)
        filed: dict[str, int] = json.loads(self._min_isr_file.read_text())
        unchanged = {topic: filed[topic] for topic in filed.keys() - changed}
        return replace(current, of_topics={**unchanged, **current.of_topics})
