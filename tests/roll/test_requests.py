"""The two requests that kazoo lacks, on real servers from before and after they could read in bulk."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.bulk import data_of
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.watches import Changes
from lab.software import zookeeper_jars
from servers.standalone import running_server

PATHS = [f"/n{number}" for number in range(2500)]


@pytest.fixture(params=["3.4.14", "3.5.10", "3.9.6"])
def version(request):
    return request.param


@pytest.fixture
def session(version, tmp_path):
    with (
        running_server(zookeeper_jars(version), tmp_path, {}) as address,
        connect([Endpoint.parse(address)]) as opened,
    ):
        transaction = opened.client.transaction()
        for path in PATHS:
            transaction.create(path, path.encode())
        assert transaction.commit() == PATHS
        yield opened


def test_the_server_tells_which_znodes_have_changed(session):
    zxid = session.last_zxid
    session.client.set("/n3", b"new")
    session.client.set("/n1400", b"new")
    session.client.delete("/n5")
    session.client.create("/later")
    changes, paths = Changes(session, zxid), [*PATHS, "/later"]
    assert changes.among(paths) == {"/n3", "/n1400", "/n5", "/later"}

    session.client.set("/n9", b"new")
    session.sync()
    assert changes.among(paths) == {"/n3", "/n1400", "/n5", "/later", "/n9"}
    assert session.watched == len(paths)


def test_a_bulk_read_gives_what_single_reads_would(session, version, monkeypatch):
    session.client.delete("/n700")
    session.client.set("/n2", None)
    expected = {path: path.encode() for path in PATHS} | {"/n700": None, "/n2": b""}
    for _ in range(3):
        assert list(data_of(session, PATHS)) == list(expected.values())
    if version == "3.9.6":
        monkeypatch.delattr(type(session), "get_all")
        assert list(data_of(session, PATHS[1000:])) == [path.encode() for path in PATHS[1000:]]
