"""Another client of a server, in a process of its own, whose latency shows what our work costs it."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterable
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path

from servers.loopback_site import Server
from servers.standalone import session

PER_SECOND = 200
QUIET_SECONDS = 8


def p99_with_and_without(servers: Iterable[Server], others: Iterable[Server], asked: Server, work: Callable) -> dict:
    """In milliseconds. The servers have one core, and all else shares the other."""
    cores = os.sched_getaffinity(0)
    own, shared = sorted(cores)[:2]
    pins = {each.process.pid: own for each in servers} | {each.process.pid: shared for each in others}
    pins[os.getpid()] = shared
    for pid, core in pins.items():
        _pin(pid, {core})
    try:
        # The first is for the JVMs to compile what this client needs.
        _, without = (_p99(asked, lambda: time.sleep(QUIET_SECONDS)) for _ in range(2))
        return {"without_ms": without, "with_ms": _p99(asked, work)}
    finally:
        for pid in pins:
            _pin(pid, cores)


def _pin(pid: int, cores: set[int]) -> None:
    for thread in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), cores)


def _p99(server: Server, work: Callable) -> float:
    ours, theirs = multiprocessing.Pipe()
    client = multiprocessing.get_context("spawn").Process(target=_ask, args=(str(server.endpoint), theirs), daemon=True)
    client.start()
    ours.recv()
    work()
    ours.send("stop")
    return round(1000 * statistics.quantiles(ours.recv(), n=100)[-1], 2)


def _ask(address: str, pipe: Connection) -> None:
    """Reads and writes in turn. It never waits for the core that it shares with our work."""
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    seconds = []
    with session(address) as client:
        path = client.create("/neighbour-", ephemeral=True, sequence=True)
        requests = cycle([lambda: client.get(path), lambda: client.set(path, b"x" * 100)])
        pipe.send("ready")
        while not pipe.poll(1 / PER_SECOND):
            began = time.perf_counter()
            next(requests)()
            seconds.append(time.perf_counter() - began)
    pipe.send(seconds)
