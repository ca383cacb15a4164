"""The load. Each worker runs until SIGTERM, then leaves its findings in a file."""

import functools
import itertools
import json
import os
import signal
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, Producer
from kazoo.client import KazooState

from lab.inside.probes import QUICK_RETRY, Json, new_client
from lab.inside.srvr import ask_srvr

DRAIN_PATIENCE = 20
TENANT_NODES = 10
stopping = threading.Event()
# Tearing a Kafka client down can wait for a broker that is gone, so they live until the process ends.
kafka_clients: list[object] = []


def paced(rate: float) -> Iterator[int]:
    """Counts at this rate until stopped. After a stall it makes up for one second at most."""
    due = time.monotonic()
    for number in itertools.count():
        if stopping.wait(max(0, due - time.monotonic())):
            return
        yield number
        due = max(due + 1 / rate, time.monotonic() - 1)


def messages(ready: Callable[[], None], bootstrap: str, topic: str, rate: float) -> Json:
    # The topic may hold the messages of earlier runs.
    run = uuid.uuid4().hex.encode()
    acknowledged: set[int] = set()
    consumed: set[int] = set()
    common = {
        "bootstrap.servers": bootstrap,
        "reconnect.backoff.max.ms": 500,
        # A broker that has just started knows no topics, and librdkafka would take ours for deleted.
        "topic.metadata.propagation.max.ms": 3_600_000,
    }
    # A request for each message would cost the brokers most of a core.
    producer = Producer(common | {"acks": "all", "linger.ms": 100, "sticky.partitioning.linger.ms": 100})
    consumer = Consumer(common | {"group.id": run.decode(), "auto.offset.reset": "earliest"})
    kafka_clients.extend([producer, consumer])
    consumer.subscribe([topic])

    def delivered(error: object, message: Any) -> None:
        if not error:
            acknowledged.add(int(message.value().split()[1]))

    def consume(timeout: float) -> bool:
        batch = [message.value().split() for message in consumer.consume(1000, timeout) if not message.error()]
        consumed.update(int(number) for origin, number in batch if origin == run)
        return bool(batch)

    sent = 0
    for number in paced(rate):
        producer.produce(topic, b"%s %d" % (run, number), on_delivery=delivered)
        sent += 1
        producer.poll(0)
        consume(0)
        if consumed:
            ready()
    producer.flush(30)
    last_progress = time.monotonic()
    while acknowledged - consumed and time.monotonic() - last_progress < DRAIN_PATIENCE:
        if consume(0.1):
            last_progress = time.monotonic()
    lost = sorted(acknowledged - consumed)
    return {"sent": sent, "acknowledged": len(acknowledged), "consumed": len(consumed), "lost": lost}


def tenant(ready: Callable[[], None], hosts: list[str], rate: float) -> Json:
    client = new_client(hosts, timeout=30, connection_retry=QUICK_RETRY | {"delay": 0.2})
    states: list[str] = []
    client.add_listener(states.append)
    client.start()
    for index in range(TENANT_NODES):
        client.ensure_path(f"/tenant/data/{index}")
    for _ in range(3):
        client.create("/tenant/members/member-", ephemeral=True, sequence=True, makepath=True)
    writes = 0
    in_flight = threading.Semaphore(2000)

    def answered(result: Any) -> None:
        nonlocal writes
        writes += result.successful()
        in_flight.release()

    ready()
    started = time.monotonic()
    # At high rates, bursts cost the client and the servers far less than single writes.
    burst = max(1, int(rate // 50))
    for number in paced(rate / burst):
        for offset in range(burst):
            if in_flight.acquire(blocking=False):
                path = f"/tenant/data/{(number + offset) % TENANT_NODES}"
                client.set_async(path, b"%d" % number).rawlink(answered)
    report = {
        "writes": writes,
        "rate": writes / (time.monotonic() - started),
        "session_lost": KazooState.LOST in states,
        "connected": client.connected,
    }
    client.stop()
    return report


def dest_writer(ready: Callable[[], None], dests: dict[str, str], chroot: str, rate: float, is_quiet: bool) -> Json:
    """A quiet client writes once. It then only syncs, which needs the leader too, and moves on as a broker would."""
    syncs: list[float] = []
    writes: dict[str, list[tuple[float, str]]] = {dest: [] for dest in dests}
    run = uuid.uuid4().hex[:6]

    def write_through(dest: str) -> float:
        others = [address for name, address in dests.items() if is_quiet and name != dest]
        client = new_client([dests[dest], *others], timeout=18, randomize_hosts=False)
        client.start()
        parent = f"{chroot}/lab-writes/{dest}"
        client.ensure_path(parent)
        in_flight = threading.Semaphore(50)

        def answered(result: Any) -> None:
            if result.successful():
                writes[dest].append((time.time(), result.value))
            in_flight.release()

        def synced(result: Any) -> None:
            if result.successful():
                syncs.append(time.time())
            in_flight.release()

        # While kazoo reconnects it holds writes back, and sends them the moment that it is in again.
        for number in paced(rate / len(dests)):
            if not in_flight.acquire(blocking=False):
                continue
            if is_quiet and writes[dest]:
                client.sync_async(parent).rawlink(synced)
            else:
                client.create_async(f"{parent}/{run}-{number:07}").rawlink(answered)
            if all(writes.values()):
                ready()
        stopped = time.time()
        client.stop()
        return stopped

    with ThreadPoolExecutor(len(dests)) as pool:
        return {"stopped": min(pool.map(write_through, dests)), "writes": writes, "syncs": syncs}


def mode_watcher(ready: Callable[[], None], dests: dict[str, str], rate: float) -> Json:
    def watch(dest: str) -> list[Json]:
        spans: list[Json] = []
        for _ in paced(rate):
            asked = time.time()
            mode = (ask_srvr(dests[dest]) or {}).get("Mode")
            # From the first answer to the last question: the mode held for at least that long.
            if spans and spans[-1]["mode"] == mode:
                spans[-1]["end"] = asked
            else:
                answered = time.time()
                spans.append({"host": dest, "mode": mode, "start": answered, "end": answered})
            ready()
        return spans

    with ThreadPoolExecutor(len(dests)) as pool:
        return {"spans": [span for spans in pool.map(watch, dests) for span in spans]}


def main(directory: Path, arguments: Json) -> None:
    workers: list[Callable[..., Json]] = [messages, tenant, dest_writer, mode_watcher]
    worker = next(worker for worker in workers if worker.__name__ == directory.name)
    # From another thread: the one that a handler interrupts may hold the event's lock.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stopping.set).start())
    report = worker(functools.cache((directory / "ready").touch), **arguments)
    (directory / "report.json").write_text(json.dumps(report))
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
