"""Our client against a real server that is not as it expects."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._client.session import connect
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import access
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.errors import MigrationError
from lab.software import zookeeper_jars
from servers.standalone import running_server


def test_a_login_to_a_server_with_no_sasl_is_refused_and_does_not_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(access, "_current", access.Access(sasl_user="kafka", sasl_password="secret"))
    with (
        running_server(zookeeper_jars("3.8.6"), tmp_path, {}) as address,
        pytest.raises(MigrationError, match="refuses our SASL login"),
        connect([Endpoint.parse(address)]) as session,
    ):
        session.sync()
