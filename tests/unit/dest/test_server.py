"""Where a dest's server is asked, by its config."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest import zoo_cfg
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest.config import DestConfig
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import access
from unit.stand_ins import dest_with


@pytest.mark.parametrize(
    ("lines", "has_tls", "asked"),
    [
        (["clientPort=2181", "server.1=a:2888:3888;192.0.2.1:2181"], False, "192.0.2.1:2181"),
        (["clientPort=2181", "secureClientPort=2182"], False, "127.0.0.1:2181"),
        (["clientPort=2181", "secureClientPort=2182"], True, "127.0.0.1:2182"),
        (["clientPort=2181", "client.portUnification=True"], True, "127.0.0.1:2181"),
    ],
)
def test_the_port_that_is_asked(tmp_path, request, lines, has_tls, asked):
    access.Access(tls_ca="pem" * has_tls).use()
    request.addfinalizer(access.Access().use)
    assert str(dest_with(tmp_path, *lines).local_endpoint) == asked


def test_a_comment_after_a_port_is_named(tmp_path):
    with pytest.raises(MigrationError, match="no quotes or comment"):
        dest_with(tmp_path, "clientPort=2181 # for the brokers")


def test_a_purge_interval_that_the_user_has_changed_since_is_theirs(tmp_path):
    (tmp_path / "backup").write_text(f"dataDir={tmp_path}\nclientPort=2181")
    dest = dest_with(tmp_path, "clientPort=2181", "autopurge.purgeInterval=24")
    ours = {"autopurge.purgeInterval": "1"}
    dest.journal.record("backed_up", config_backup=str(tmp_path / "backup"), whitelist_flag=None)
    dest.journal.record("configured", settings=ours)

    config = DestConfig(dest)

    assert zoo_cfg.drift(ours, config.current.values) == []
    for form in (config.original(), config.having(config.participant_settings([]))):
        assert form.values["autopurge.purgeInterval"] == "24"
