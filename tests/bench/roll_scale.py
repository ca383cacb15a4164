"""The roll at 300 brokers and 200,000 partitions, on a real ZooKeeper and fake brokers. Prints JSON.

PYTHONPATH=collections:tests python -m bench.roll_scale
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import ConnectString
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.metadata import Metadata
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.partitions import Partition
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll import batches as roll_batches
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.monitor import Batch, Timers, with_batch
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.plan import Plan
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.store import Store
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from roll.fake_brokers import FakeBrokers, fake_brokers
from servers.standalone import session
from unit.kafka.fake_kafka import CHROOT, FakeKafka, placement
from unit.roll.fake_roll import report, request

LARGE, SMALL = 300, 30
RESTART_SECONDS = 30
RACKLESS_SHARES = {"three racks": 0, "mixed, 1% rackless": 0.01, "mixed, 10% rackless": 0.1, "rackless": 1}


def partitions_for(brokers: int) -> int:
    return 200_000 * brokers // LARGE


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return round(time.perf_counter() - began, 3), result


@contextmanager
def cluster_of(size: int) -> Iterator[FakeBrokers]:
    kafka = FakeKafka(set(range(1, size + 1)), placement(size, partitions_for(size)))
    with tempfile.TemporaryDirectory() as directory, fake_brokers(kafka, Path(directory)) as brokers:
        yield brokers


def bare_walk(address: str) -> None:
    """The same znodes with kazoo alone, 200 requests in flight, and nothing parsed but the assignments."""
    with session(address) as client:

        def get_all(paths: Iterator[str]) -> Iterator[bytes]:
            pending: deque = deque()
            for path in paths:
                pending.append(client.get_async(CHROOT + path))
                if len(pending) >= 200:
                    yield pending.popleft().get()[0]
            yield from (each.get()[0] for each in pending)

        topics = client.get_children(f"{CHROOT}/brokers/topics")
        assignments = list(get_all(f"/brokers/topics/{topic}" for topic in topics))
        list(get_all(f"/config/topics/{topic}" for topic in topics))
        list(
            get_all(
                f"/brokers/topics/{topic}/partitions/{number}/state"
                for topic, data in zip(topics, assignments, strict=True)
                for number in json.loads(data)["partitions"]
            )
        )


def probe(zookeeper: str, size: int) -> dict:
    """What the probing host does. It has a process to itself, so that the peak memory is its own."""
    address = ConnectString.parse(zookeeper)
    with connect(address.endpoints) as open_session, tempfile.TemporaryDirectory() as directory:
        asked = request(*map(report, range(1, size + 1)), state_dir=directory, zookeeper=zookeeper)
        open_session.sync()
        read_seconds, (cluster, assigned) = timed(lambda: Metadata(open_session, CHROOT).cluster({}))
        plan_seconds, plan = timed(lambda: Plan(asked, cluster, time.time()))
        same_rack = [f"b{broker}" for broker in range(2, size + 1, 3)]
        plan.batches = [same_rack[:1], same_rack[1:6], same_rack[6:21]][: 3 if size == LARGE else 2]
        filing_seconds, _ = timed(lambda: Store(plan).begin(assigned, cluster.min_isr))
        peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
        checks = {}
        for index, hosts in enumerate(plan.batches):
            check = partial(with_batch, plan, index, asked.settings, Timers(), Batch.clear)
            checks[len(hosts)] = statistics.median(timed(check)[0] for _ in range(3))
    return {
        "read_s": read_seconds,
        "plan_s": plan_seconds,
        "filing_s": filing_seconds,
        "peak_mb": peak,
        "check_s_by_batch_size": checks,
    }


def measure_reads(brokers: FakeBrokers) -> dict:
    address = brokers.zookeeper.removesuffix(CHROOT)

    def in_own_process(*arguments: str) -> object:
        return json.loads(subprocess.check_output([sys.executable, "-m", "bench.roll_scale", *arguments]))

    # Ours goes first, and so meets the colder server.
    ours = in_own_process("probe", brokers.zookeeper, str(len(brokers.kafka.live)))
    bare = in_own_process("walk", address)
    return {**ours, "bare_walk_s": bare, "read_ratio": round(ours["read_s"] / bare, 2)}


def measure_playbook(brokers: FakeBrokers, restart_seconds: float) -> dict:
    """A whole roll. All that it takes beyond one restart a batch is our overhead."""
    brokers.restart_seconds = restart_seconds
    seconds, result = timed(lambda: brokers.playbook(zk_migration_roll_settings={"num.io.threads": 4}))
    assert result.returncode == 0, result.stdout[-3000:]
    assert sorted(brokers.stops()) == sorted(brokers.kafka.live)
    batches = result.stdout.count("PLAY [Restart a batch")
    return {"roll_s": seconds, "batches": batches, "overhead_s": round(seconds - batches * restart_seconds, 1)}


def projections(large: dict, small: dict) -> dict:
    """Each placement's real plan, and the same playbook with a cap of one and of three, at the measured overheads."""
    # Two runs give the two unknowns of: overhead = brokers * per_broker + batches * per_batch.
    divisor = LARGE * small["batches"] - SMALL * large["batches"]
    per_batch = max(0, (LARGE * small["overhead_s"] - SMALL * large["overhead_s"]) / divisor)

    def seconds(batches: int) -> float:
        return large["roll_s"] + (batches - large["batches"]) * (RESTART_SECONDS + per_batch)

    found = {}
    for name, share in RACKLESS_SHARES.items():
        replicas = placement(LARGE, partitions_for(LARGE), share)
        neighbours = roll_batches.neighbours_in(Partition(*key, tuple(each)) for key, each in replicas.items())
        batches = len(roll_batches.in_order(set(neighbours), neighbours, roll_batches.default_cap(LARGE), 1))
        found[name] = {"batches": batches, "seconds": round(seconds(batches))}
        for peer, its_batches in {"serial": LARGE, "three_at_a_time": LARGE // 3}.items():
            found[name][f"against_{peer}"] = round(seconds(its_batches) / seconds(batches), 2)
            found[name][f"against_{peer}_with_no_overhead"] = round(its_batches * RESTART_SECONDS / seconds(batches), 2)
    return found


def main() -> None:
    runs = {}
    for size in (LARGE, SMALL):
        with cluster_of(size) as brokers:
            print(json.dumps({"brokers": size, **measure_reads(brokers)}), flush=True)
            runs[size] = measure_playbook(brokers, RESTART_SECONDS * size / LARGE)
            print(json.dumps({"brokers": size, **runs[size], "load_average": os.getloadavg()[0]}), flush=True)
    print(json.dumps(projections(runs[LARGE], runs[SMALL]), indent=2))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["walk", address]:
            print(timed(lambda: bare_walk(address))[0])
        case ["probe", zookeeper, size]:
            print(json.dumps(probe(zookeeper, int(size))))
        case _:
            main()
