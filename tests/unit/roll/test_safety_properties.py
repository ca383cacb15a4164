"""Whole rolls on random clusters with random failures, judged by rules that are written out again here."""

import random
from collections import Counter

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from unit.kafka.fake_kafka import FakeKafka
from unit.roll.fake_roll import FakeRoll, report, request

SEEDS = range(1000)
TOPICS = ("a", "b", "c")


class Trial:
    def __init__(self, seed: int, *, is_calm: bool = False) -> None:
        self.chance = chance = random.Random(seed)
        self.ids = list(range(1, chance.randint(4, 14)))
        sizes = (3,) if is_calm else (1, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4)
        replicas = {
            (topic, number): chance.sample(self.ids, min(size, len(self.ids)))
            for topic, size in zip(TOPICS, chance.choices(sizes, k=3), strict=True)
            for number in range(chance.randint(1, 3))
        }
        self.kafka = FakeKafka(set(self.ids), replicas, chance.choice(self.ids))
        self.in_files = {broker: chance.choice((1, 2)) for broker in self.ids}
        self.cap = chance.randint(1, 4)
        self.excused_brokers, self.excused_topics, self.interrupted = set(), set(), set()
        if not is_calm:
            self._break_things()

    def _break_things(self) -> None:
        self.excused_topics = {topic for topic in TOPICS if self.chance.random() < 0.2}
        for broker in self.chance.sample(self.ids, self.chance.choice((0, 0, 1, 1, 2))):
            self.kafka.stop(broker)
            self.chance.choice((self.excused_brokers, self.interrupted)).add(broker)
        for _ in range(self.chance.randint(0, 2)):
            self.chance.choice((self._lag, self._set_min_isr, self._reassign))()

    def plan(self, directory) -> FakeRoll:
        reports = [
            report(
                broker,
                min_isr=self.in_files[broker],
                is_interrupted=broker in self.interrupted,
                needs_edit=broker not in self.excused_brokers,
            )
            for broker in self.ids
        ]
        asked = request(
            *reports,
            max_parallel=self.cap,
            excused_brokers=list(map(str, self.excused_brokers)),
            excused_topics=list(self.excused_topics),
        )
        return FakeRoll(self.kafka, asked, directory)

    def mishap(self) -> None:
        mishaps = (self._lag, self._lag, self._crash, self._set_min_isr, self._reassign, self._create, self._elect)
        self.chance.choice(mishaps)()

    def heal(self) -> None:
        self.kafka.moving.clear()
        self.kafka.requested_moves.clear()
        self.kafka.live |= set(self.ids) - self.excused_brokers
        self.kafka.controller = self.kafka.controller or min(self.kafka.live)
        for broker in self.kafka.live:
            self.kafka.catch_up(broker)

    def violations(self, stopping: set[int], ignored: list[str]) -> list[str]:
        found = []
        for key, assigned in self.kafka.replicas.items():
            replicas = {*assigned, *self.kafka.requested_moves.get(key, ())}
            if not stopping & replicas:
                continue
            if key[0] in self.excused_topics and f"{key[0]}-{key[1]}" in ignored:
                continue
            left = self.kafka.live.intersection(self.kafka.isr_of(key)) - stopping
            if len(stopping & replicas) > 1 or replicas - left - stopping - self.excused_brokers:
                found.append(f"{key} has two replicas down")
            if key in self.kafka.moving or set(self.kafka.requested_moves.get(key, assigned)) != set(assigned):
                found.append(f"{key} is being reassigned")
            is_short = not left or any(len(left) < self._min_isr(key[0], leader) for leader in left)
            if is_short and key[0] not in self.excused_topics:
                found.append(f"{key} is below its minimum")
        return found

    def _min_isr(self, topic: str, leader: int) -> int:
        places = (f"topics/{topic}", f"brokers/{leader}", "brokers/<default>")
        return next((self.kafka.min_isr[at] for at in places if at in self.kafka.min_isr), self.in_files[leader])

    def _any_partition(self):
        return self.chance.choice(sorted(self.kafka.replicas))

    def _lag(self) -> None:
        key = self._any_partition()
        isr = self.kafka.isr_of(key)
        self.kafka.isr[key] = self.chance.sample(isr, max(1, len(isr) - 1))

    def _crash(self) -> None:
        """The controller has not noticed yet, so the ISRs are stale."""
        self.kafka.live.discard(self.chance.choice(self.ids))

    def _set_min_isr(self) -> None:
        places = (f"topics/{self.chance.choice(TOPICS)}", f"brokers/{self.chance.choice(self.ids)}")
        self.kafka.min_isr[self.chance.choice((*places, "brokers/<default>"))] = self.chance.randint(1, 3)

    def _reassign(self) -> None:
        key, target = self._any_partition(), self.chance.sample(self.ids, 3)
        if self.chance.random() < 0.5:
            self.kafka.requested_moves[key] = target
        else:
            self.kafka.isr[key] = self.kafka.isr_of(key)
            self.kafka.replicas[key] = list(dict.fromkeys([*self.kafka.replicas[key], *target]))
            self.kafka.moving.add(key)

    def _create(self) -> None:
        key = (self.chance.choice((*TOPICS, "new")), self.chance.randint(10, 99))
        self.kafka.replicas.setdefault(key, self.chance.sample(self.ids, 3))

    def _elect(self) -> None:
        self.kafka.controller = self.chance.choice(self.ids)


def roll_through(trial: Trial, roll: FakeRoll, seen: Counter) -> None:
    for index, hosts in enumerate(roll.plan.batches):
        if trial.chance.random() < 0.3:
            trial.mishap()
        if roll.hindrance(index):
            seen["waits"] += 1
            trial.heal()
            if roll.hindrance(index):
                return
        brokers = {roll.plan.ids[host] for host in hosts}
        stopping = brokers & trial.kafka.live
        assert trial.violations(stopping, roll.plan.rules.ignored_partitions) == []
        assert len(stopping) <= trial.cap or brokers <= trial.interrupted
        if trial.kafka.controller in stopping and roll.plan.is_controller_last:
            assert roll.plan.batches[index:] == [[f"b{trial.kafka.controller}"]]
        seen["parallel stops" if len(stopping) > 1 else "single stops"] += 1
        for broker in brokers:
            trial.kafka.stop(broker)
        trial.kafka.live |= brokers
        # Some are left behind, for the next batch's check to find.
        for broker in brokers if trial.chance.random() < 0.8 else ():
            trial.kafka.catch_up(broker)
    seen["finished rolls"] += 1


def test_no_broker_is_cleared_to_stop_when_that_would_break_a_rule(tmp_path):
    seen = Counter()
    for seed in SEEDS:
        trial = Trial(seed)
        try:
            roll_through(trial, trial.plan(tmp_path), seen)
        except MigrationError:
            seen["refusals"] += 1
        except AssertionError as error:
            pytest.fail(f"seed {seed}: {error}")
    kinds = ("waits", "parallel stops", "single stops", "finished rolls", "refusals")
    assert min(seen[kind] for kind in kinds) >= 100, seen


def test_a_healthy_cluster_is_rolled_whole_and_never_waited_for(tmp_path):
    for seed in SEEDS[:150]:
        trial = Trial(seed, is_calm=True)
        roll = trial.plan(tmp_path)
        batches = roll.plan.batches
        assert sorted(int(host[1:]) for batch in batches for host in batch) == trial.ids
        assert len(batches[0]) == 1
        assert batches[-1] == [f"b{trial.kafka.controller}"]
        assert not any(map(roll.hindrance, range(len(batches))))
