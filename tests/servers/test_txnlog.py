"""The log reader on what real servers write."""

import time

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.subtree import Subtree
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.records import TYPE_NAMES
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store
from kazoo.exceptions import NodeExistsError
from kazoo.protocol.serialization import Create2, long_struct
from kazoo.security import OPEN_ACL_UNSAFE
from lab.software import zookeeper_jars
from servers.standalone import running_server, session
from servers.toolkit import parse_toolkit, run_toolkit, summarize
from unit.zookeeper.txnlog.synthetic import filler

OLD, NEW = "3.4.14", "3.9.6"
KAFKA = Subtree.under("/kafka")
OLD_TYPES = {"create", "delete", "setData", "setACL", "multi", "error", "createSession", "closeSession"}


class CreateContainer(Create2):
    type = 19


class CreateWithTtl(Create2):
    type = 21

    def serialize(self):
        return super().serialize() + long_struct.pack(600_000)


def send(client, request):
    """kazoo has no call for containers or TTLs."""
    result = client.handler.async_result()
    client._call(request, result)
    result.get(timeout=10)


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def write_old_types(client):
    client.create("/kafka")
    client.create("/kafka2")
    client.create("/kafka/ephemeral", ephemeral=True)
    client.set_acls("/kafka", OPEN_ACL_UNSAFE)
    with pytest.raises(NodeExistsError):
        client.create("/kafka")
    for expected_version in (0, 99):
        transaction = client.transaction()
        transaction.create(f"/kafka/multi-{expected_version}")
        transaction.check("/kafka", expected_version)
        transaction.set_data("/kafka2", b"x")
        transaction.commit()
    client.delete("/kafka/multi-0")
    client.set("/kafka2", b"B" + filler(1000, 6000, "/kafka/forged"))


def write_new_types(client):
    client.create("/plain", include_data=True)
    send(client, CreateWithTtl("/ttl", b"", OPEN_ACL_UNSAFE, 5))
    send(client, CreateContainer("/container", b"", OPEN_ACL_UNSAFE, 4))
    client.delete(client.create("/container/child"))
    wait_until(lambda: not client.exists("/container"))
    member = client.get("/zookeeper/config")[0].decode().splitlines()[0]
    client.reconfig(joining=None, leaving=None, new_members=member)


@pytest.mark.parametrize("version", [OLD, NEW])
def test_every_type_reads_as_in_the_toolkit(tmp_path, version):
    jars, new = zookeeper_jars(version), version == NEW
    with running_server(jars, tmp_path, {}, quorum=new) as address, session(address) as client:
        writer = client.client_id[0] % (1 << 64)
        if new:
            write_new_types(client)
        write_old_types(client)
    store = Store(str(tmp_path))
    (log,) = tmp_path.glob("version-2/log.*")
    expected = parse_toolkit(run_toolkit(jars, log))

    assert summarize(store.tail(1000)) == expected
    assert {name for _, _, name in expected} == (set(TYPE_NAMES.values()) - {"check"} if new else OLD_TYPES)
    assert store.last_zxid() == expected[-1][0]
    assert store.accepted_epoch() == (1 if new else 0)
    assert [(each.type, each.paths) for each in store.tail(1000, KAFKA)] == [
        ("create", ("/kafka",)),
        ("create", ("/kafka/ephemeral",)),
        ("setACL", ("/kafka",)),
        ("multi", ("/kafka/multi-0", "/kafka2")),
        ("delete", ("/kafka/multi-0",)),
        ("closeSession", ("/kafka/ephemeral",) if new else ()),
    ]
    writers = store.sessions_writing(KAFKA, ignore_servers=())
    assert [(each.session, each.writes, each.closed) for each in writers] == [(writer, 6 if new else 5, True)]


@pytest.mark.parametrize(("version", "compression"), [(OLD, ""), (NEW, ""), (NEW, "gz"), (NEW, "snappy")])
def test_a_running_server_that_rolls_its_logs(tmp_path, version, compression):
    properties = {"zookeeper.snapCount": "100", "zookeeper.snapshot.compression.method": compression}
    store = Store(str(tmp_path))
    with running_server(zookeeper_jars(version), tmp_path, properties) as address, session(address) as client:
        pending = [client.create_async(f"/node-{number}", b"data %d" % number * 50) for number in range(600)]
        polled = [store.last_zxid()]
        while not pending[-1].ready():
            polled.append(store.last_zxid())
            time.sleep(0.001)
        last = client.exists(pending[-1].get()).czxid
        assert polled == sorted(polled)
        assert polled[-1] <= last == store.last_zxid()
        assert [each.zxid for each in store.tail(1000)] == list(range(1, last + 1))

        def snapshot_zxids():
            return {int(path.name.split(".")[1], 16): path for path in tmp_path.glob("version-2/snapshot.*")}

        wait_until(lambda: max(snapshot_zxids(), default=0) > 0)
        newest = max(snapshot_zxids())
        wait_until(lambda: store.files_to_restore()[0] == snapshot_zxids()[max(snapshot_zxids())])
    logs = list(tmp_path.glob("version-2/log.*"))
    assert len(logs) > 1
    for log in logs:
        log.unlink()
    assert store.files_to_restore()[0].name.endswith(compression)
    assert newest <= store.last_zxid() <= last
