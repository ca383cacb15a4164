"""What a broker's files and command line say, with a fake process that has the command line of Kafka's JVM."""

import subprocess

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.install import Install
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.layouts import KAFKA, Overrides
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import poll
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.broker import Broker


@pytest.fixture
def broker(tmp_path):
    config, processes = tmp_path / "server.properties", []

    def with_lines(*lines, flags=(), overrides=(), script=None):
        """It runs only with a script."""
        config.write_text("\n".join([f"log.dirs={tmp_path}/data", *lines]))
        install = Install.discover(KAFKA, Overrides(str(tmp_path), str(config), None, ":", ":"))
        if script:
            argv = ["java", "-c", f"{script}; touch ready; read _", *flags, "kafka.Kafka", config, *overrides]
            processes.append(subprocess.Popen(argv, executable="/bin/sh", stdin=subprocess.PIPE, cwd=tmp_path))
            assert poll((tmp_path / "ready").exists, 10)
        return Broker(install)

    yield with_lines
    for process in processes:
        process.communicate()


def write_meta(directory, content=b"version=0\nbroker.id=3\ncluster.id=ours\n"):
    directory.mkdir()
    (directory / "meta.properties").write_bytes(content)


def test_a_stopped_broker_has_its_datas_id_whatever_its_file_says(broker, tmp_path):
    assert broker("broker.id=0").id == 0
    write_meta(tmp_path / "data")
    assert broker("broker.id=0").id == 3


def test_a_failed_disk_is_passed_over(broker, tmp_path):
    write_meta(tmp_path / "zeroed", bytes(40))
    (tmp_path / "unreadable" / "meta.properties").mkdir(parents=True)
    write_meta(tmp_path / "sound")
    found = broker("log.dirs=" + ", ".join(str(tmp_path / name) for name in ("zeroed", "unreadable", "gone", "sound")))
    assert (found.id, found.cluster_id) == (3, "ours")


def test_data_that_kraft_formatted_still_names_its_cluster(broker, tmp_path):
    write_meta(tmp_path / "data", b"version=1\nnode.id=3\ncluster.id=another\n")
    assert broker().cluster_id == "another"


def test_a_relative_directory_starts_from_where_the_broker_runs(broker, tmp_path):
    write_meta(tmp_path / "here")
    assert broker("log.dirs=here", script=":").cluster_id == "ours"


@pytest.mark.parametrize("line", ["zookeeper.connect=zk:2181/${env:CHROOT}", "log.dirs=${file:/etc/k:dirs}"])
def test_a_value_from_a_config_provider_is_refused_where_we_need_it(broker, line):
    assert broker("broker.id=1", "ssl.key.password=${env:KEY}").id == 1
    with pytest.raises(MigrationError, match=f"A config provider gives {line.partition('=')[0]}"):
        broker(line)


@pytest.mark.parametrize(
    ("setting", "flag", "uses_tls"), [("false", "TRUE", True), ("true", "false", True), ("false", "false", False)]
)
def test_the_setting_or_the_flag_turns_tls_on(broker, setting, flag, uses_tls):
    found = broker(f"zookeeper.ssl.client.enable={setting}", flags=[f"-Dzookeeper.client.secure={flag}"], script=":")
    assert found.uses_tls is uses_tls


def test_each_spelling_of_an_override_beats_the_file(broker):
    found = broker("a=0", overrides=["--override", "a=1=1", "--override=b=2", "-override", "c=3"], script=":")
    assert [found.settings[key] for key in "abc"] == ["1=1", "2", "3"]


def test_the_version_shows_though_an_upgrade_has_replaced_the_jar(broker):
    found = broker(script="exec 3> kafka_2.13-2.8.2.jar; rm kafka_2.13-2.8.2.jar")
    assert (found.version, found.session_timeout_ms) == ((2, 8), 18000)


def test_no_likely_secret_is_taken_for_a_connect_string(broker):
    found = broker(
        "zookeeper.connect=zk:2181/kafka",
        "authorizer.zookeeper.url=zk/kafka",
        "plugin.store=zk://zk:2181/kafka",
        "basic.auth.user.info=user:1234",
        "zookeeper.ssl.keystore.password=hunter2",
        "zookeeper.set.acl=true",
        "metrics.url=https://user:hunter2@metrics:8081",
        "metrics.push=metrics:8080/push?key=hunter2",
    ).other_connect_strings()
    assert {key: str(value) for key, value in found.items()} == dict.fromkeys(
        ["authorizer.zookeeper.url", "plugin.store"], "zk:2181/kafka"
    )
