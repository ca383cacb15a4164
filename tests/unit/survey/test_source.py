"""Replies of servers that are older or stranger than those in the lab, from a fake socket."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import ConnectString
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import source
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import four_letters

SRVR = [
    "Zookeeper version: 3.3.6-1366786, built on 07/29/2012 06:22 GMT",
    "Connections: 1",
    "Zxid: 0x100000002",
    "Mode: follower",
    "Node count: 4",
]


@pytest.mark.parametrize("missing", range(len(SRVR)))
def test_a_reply_to_srvr_that_lacks_a_line_ends_in_a_refusal(monkeypatch, missing):
    monkeypatch.setattr(four_letters, "_ask", lambda *_: "\n".join(SRVR[:missing] + SRVR[missing + 1 :]))
    with pytest.raises(MigrationError, match="no newer server can join" if missing < 3 else "None of zk:2181 serves"):
        source.SourceFacts(ConnectString.parse("zk/kafka"), [], {}, [])
