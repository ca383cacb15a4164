import multiprocessing
import os

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import files


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "zoo.cfg"
    path.write_bytes(b"old")
    path.chmod(0o640)
    return path


def test_a_write_goes_behind_a_symlink_and_keeps_the_mode(config, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(config.name)
    files.write(link, b"new")
    assert link.is_symlink()
    assert (config.read_bytes(), config.stat().st_mode & 0o777) == (b"new", 0o640)
    assert sorted(os.listdir(tmp_path)) == ["link", "zoo.cfg"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_file_keeps_its_owner_and_a_new_one_takes_its_directorys(config, tmp_path):
    os.chown(config, 1234, 2345)
    os.chown(tmp_path, 3456, 4567)
    myid = tmp_path / "myid"
    for path in (config, myid):
        files.write(path, b"new")
    assert [(path.stat().st_uid, path.stat().st_gid) for path in (config, myid)] == [
        (1234, 2345),
        (3456, 4567),
    ]
    assert myid.stat().st_mode & 0o777 == 0o644


def test_staged_content_takes_effect_only_when_activated(config):
    files.stage(config, b"left by a crash", "voter")
    files.stage(config, b"voter", "voter")
    files.stage(config, b"observer", "observer")
    assert config.read_bytes() == b"old"
    files.activate(config, "voter")
    assert config.read_bytes() == b"voter"


def test_backups_are_private_and_never_replace_each_other(config, tmp_path):
    directory = tmp_path / "backups"
    first = files.back_up(config, directory)
    config.write_bytes(b"new")
    second = files.back_up(config, directory)
    assert (first.read_bytes(), second.read_bytes()) == (b"old", b"new")
    assert directory.stat().st_mode & 0o777 == 0o700


def test_an_unreadable_config_is_named(config):
    config.write_bytes(rb"a=\u")
    with pytest.raises(MigrationError, match=f"Cannot read {config}"):
        files.read_properties(config)


def test_processes_may_publish_the_same_file_at_once(tmp_path):
    """As Ansible's forks do, when a step changes several hosts."""
    with multiprocessing.Pool(4) as pool:
        pool.starmap(files.publish, [(tmp_path / "note", "text")] * 4000)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"note": "text"}
