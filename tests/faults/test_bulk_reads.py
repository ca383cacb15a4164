"""P1: no request makes a server build a large reply. On one real server, with no lab."""

from contextlib import nullcontext
from functools import partial

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import bulk
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.compare import Comparer, Comparison
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from lab.software import zookeeper_jars
from servers.standalone import running_server

LARGE = [f"/tree/{number}" for number in range(40)]
SMALL = [f"/tree/{number}" for number in range(40, 1200)]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with (
        running_server(zookeeper_jars("3.8.6"), tmp_path_factory.mktemp("zk"), {}) as address,
        connect([Endpoint.parse(address)]) as opened,
    ):
        for path in LARGE + SMALL:
            opened.client.create(path, b"x" * (10**6 if path in LARGE else 10), makepath=True)
        yield opened


@pytest.fixture
def replies(session, monkeypatch):
    """The size of each reply to a bulk read."""
    sizes, deserialize = [], bulk._MultiRead.deserialize
    monkeypatch.setattr(
        bulk._MultiRead, "deserialize", lambda *args: sizes.append(len(args[-2])) or deserialize(*args[-2:])
    )
    bulk.try_out(session)
    return sizes


def test_a_read_of_unknown_sizes(session, replies):
    assert sum(map(len, bulk.data_of(session, LARGE + SMALL))) == 40 * 10**6 + 1160 * 10
    assert 10**6 < max(replies) < 5 * 10**6


def test_a_comparison(session, replies):
    result = Comparison([], SMALL + LARGE)
    Comparer(session, [session], result, partial(nullcontext, session)).go_on(seconds=600)
    assert (result.znodes, result.differences) == (1200, [])
    assert 10**6 < max(replies) < 5 * 10**6
