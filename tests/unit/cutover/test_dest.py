"""Where a dest's server is asked, by its config."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import access
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.dest import Dest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.install import ZOOKEEPER, Install
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.errors import MigrationError


def dest_with(directory, *lines):
    (directory / "myid").write_text("1")
    (directory / "zoo.cfg").write_text("\n".join([f"dataDir={directory}", *lines]))
    options = {"state_dir": directory, "config": directory / "zoo.cfg", "start_command": ":", "stop_command": ":"}
    return Dest(Install.discover(ZOOKEEPER, options))


@pytest.mark.parametrize(
    ("lines", "has_tls", "asked"),
    [
        (["clientPort=2181", "server.1=a:2888:3888;192.0.2.1:2181"], False, "192.0.2.1:2181"),
        (["clientPort=2181", "secureClientPort=2182"], False, "127.0.0.1:2181"),
        (["clientPort=2181", "secureClientPort=2182"], True, "127.0.0.1:2182"),
        (["clientPort=2181", "client.portUnification=True"], True, "127.0.0.1:2181"),
    ],
)
def test_the_port_that_is_asked(tmp_path, monkeypatch, lines, has_tls, asked):
    monkeypatch.setattr(access, "_current", access.Access(tls_ca="pem" * has_tls))
    assert str(dest_with(tmp_path, *lines).local_endpoint) == asked


def test_a_comment_after_a_port_is_named(tmp_path):
    with pytest.raises(MigrationError, match="no quotes or comment"):
        dest_with(tmp_path, "clientPort=2181 # for the brokers")
