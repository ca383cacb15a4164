"""An observer of the roll that shares no code with it. It runs on the lab's client host."""

import json
import signal
import sys
import threading
import time

from kazoo.client import KazooClient


def watch_zookeeper(address: str, chroot: str, events: list) -> KazooClient:
    """Notes every change of a registration or of a partition's state."""
    client = KazooClient(address)
    client.start()

    def follow(kind: str, name: object, path: str) -> None:
        def note(data: bytes | None, _stat: object) -> None:
            events.append({"time": time.monotonic(), "kind": kind, "name": name, "state": data and json.loads(data)})

        client.DataWatch(chroot + path, note)

    for broker in client.get_children(f"{chroot}/brokers/ids"):
        follow("broker", int(broker), f"/brokers/ids/{broker}")
    for topic in client.get_children(f"{chroot}/brokers/topics"):
        for number in client.get_children(f"{chroot}/brokers/topics/{topic}/partitions"):
            follow("partition", f"{topic}-{number}", f"/brokers/topics/{topic}/partitions/{number}/state")
    return client


def main(address: str, chroot: str, report: str) -> None:
    events: list = []
    stopped = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    client = watch_zookeeper(address, chroot, events)
    with open(report, "w") as file:
        stopped.wait()
        client.stop()
        json.dump(events, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
