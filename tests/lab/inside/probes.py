"""Reads and waits on the servers. Arguments and results are plain JSON values."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient, NewTopic
from kazoo.client import KazooClient
from kazoo.exceptions import NoNodeError

from lab.inside.srvr import ask_srvr, links

Json = dict[str, Any]
QUICK_RETRY = {"max_tries": -1, "delay": 0.02, "backoff": 1, "max_jitter": 0}


def new_client(addresses: list[str], port: int = 0, **options: Any) -> KazooClient:
    hosts = ",".join(f"{address}:{port or links()['ports'][address]}" for address in addresses)
    return KazooClient(hosts, **{"connection_retry": QUICK_RETRY, **links()["options"], **options})


@contextmanager
def session(address: str, port: int = 0) -> Iterator[KazooClient]:
    client = new_client([address], port)
    client.start(timeout=10)
    try:
        yield client
    finally:
        client.stop()
        client.close()


def wait_for(what_is_missing: Callable[[], object], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while missing := what_is_missing():
        if time.monotonic() > deadline:
            raise TimeoutError(f"After {timeout:g} s: {missing}")
        time.sleep(0.1)


def znode(address: str, path: str) -> Json | None:
    with session(address) as client:
        try:
            data, stat = client.get(path)
        except NoNodeError:
            return None
        children = sorted(client.get_children(path))
    return {"data": (data or b"").decode(errors="backslashreplace"), "children": children, **stat._asdict()}


def put_znodes(address: str, data_by_path: dict[str, str]) -> None:
    with session(address) as client:
        for path, data in data_by_path.items():
            if client.exists(path):
                client.set(path, data.encode())
            else:
                client.create(path, data.encode(), makepath=True)


def registrations(address: str, chroot: str) -> Json:
    with session(address) as client:
        ids = client.get_children(f"{chroot}/brokers/ids")
        stats = {broker: client.exists(f"{chroot}/brokers/ids/{broker}") for broker in ids}
        return {
            "brokers": {
                broker: {"czxid": stat.czxid, "ephemeralOwner": stat.ephemeralOwner}
                for broker, stat in stats.items()
                if stat
            },
            "controller": _controller(client, chroot),
            "controller_epoch": _read(client, f"{chroot}/controller_epoch"),
        }


def partitions(address: str, chroot: str) -> dict[str, Json]:
    with session(address) as client:
        return _partitions(client, chroot)


def wait_until_serving(addresses: list[str], timeout: float) -> None:
    wait_for(lambda: [f"{address} is not serving" for address in addresses if not ask_srvr(address)], timeout)


def wait_until_in_sync(address: str, chroot: str, broker_ids: list[int], timeout: float) -> None:
    def troubles(client: KazooClient) -> list[str]:
        absent = [broker for broker in broker_ids if not client.exists(f"{chroot}/brokers/ids/{broker}")]
        if absent or _controller(client, chroot) is None:
            return [f"brokers {absent} are not registered" if absent else "there is no controller"]
        return [
            f"{name} is {state}"
            for name, state in _partitions(client, chroot).items()
            if state["leader"] < 0 or set(state["isr"]) != set(state["replicas"])
        ]

    with session(address) as client:
        wait_for(lambda: troubles(client), timeout)


def elect_preferred_leaders(address: str, chroot: str, timeout: float) -> None:
    def misled(client: KazooClient) -> list[str]:
        states = _partitions(client, chroot)
        return [name for name, state in states.items() if state["leader"] != state["replicas"][0]]

    def request_election(client: KazooClient) -> list[str]:
        names = misled(client)
        request = f"{chroot}/admin/preferred_replica_election"
        if names and not client.exists(request):
            pairs = (name.rsplit("-", 1) for name in names)
            wanted = [{"topic": topic, "partition": int(number)} for topic, number in pairs]
            client.create(request, json.dumps({"version": 1, "partitions": wanted}).encode())
        return names

    with session(address) as client:
        wait_for(lambda: request_election(client), timeout)


def create_topic(bootstrap: str, name: str, partition_count: int, replicas: int, timeout: float) -> None:
    """Returns once every partition has a leader. The topic may exist already."""

    def attempt() -> object:
        # A client that has seen one controller may never find the next.
        admin = AdminClient({"bootstrap.servers": bootstrap, "log_level": 0})
        try:
            topic = admin.list_topics(timeout=5).topics.get(name)
            if topic and topic.partitions:
                return [f"{partition} has no leader" for partition in topic.partitions.values() if partition.leader < 0]
            admin.create_topics([NewTopic(name, partition_count, replicas)], request_timeout=5)[name].result()
        except KafkaException as error:
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                return error
        return f"{name} is not in the brokers' metadata"

    wait_for(attempt, timeout)


def _read(client: KazooClient, path: str) -> Any:
    try:
        return json.loads(client.get(path)[0])
    except NoNodeError:
        return None


def _controller(client: KazooClient, chroot: str) -> int | None:
    controller = _read(client, f"{chroot}/controller")
    return int(controller["brokerid"]) if controller else None


def _partitions(client: KazooClient, chroot: str) -> dict[str, Json]:
    states = {}
    for topic in client.get_children(f"{chroot}/brokers/topics"):
        path = f"{chroot}/brokers/topics/{topic}"
        for number, replicas in (_read(client, path) or {"partitions": {}})["partitions"].items():
            state = _read(client, f"{path}/partitions/{number}/state") or {"leader": -1, "isr": []}
            states[f"{topic}-{number}"] = {
                "replicas": replicas,
                "leader": state["leader"],
                "isr": state["isr"],
            }
    return states
