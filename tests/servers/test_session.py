"""Our client against a real server that is not as it expects."""

import socket

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import access
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from lab.software import zookeeper_jars
from servers.standalone import LOOPBACK, running_server


def test_a_login_to_a_server_with_no_sasl_is_refused_and_does_not_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(access, "_current", access.Access(sasl_user="kafka", sasl_password="secret"))
    with (
        running_server(zookeeper_jars("3.8.6"), tmp_path, {}) as address,
        pytest.raises(MigrationError, match="refuses our SASL login"),
        connect([Endpoint.parse(address)]) as session,
    ):
        session.sync()


def test_a_first_server_that_drops_packets_is_passed_over(tmp_path):
    with (
        running_server(zookeeper_jars("3.8.6"), tmp_path, {}) as address,
        socket.create_server((LOOPBACK, 0), backlog=0) as silent,
        # This fills its queue, and the kernel then drops what comes.
        socket.create_connection(silent.getsockname()),
        connect([Endpoint(*silent.getsockname()), Endpoint.parse(address)], timeout=8) as session,
    ):
        assert session.get("/zookeeper")
