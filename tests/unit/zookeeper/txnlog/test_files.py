import os

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store
from unit.zookeeper.txnlog.synthetic import LOG_HEADER, filler, snapshot_content, write_log, write_snapshot


def test_directories_are_distinct_and_need_not_exist(tmp_path):
    data, logs = tmp_path / "data", tmp_path / "logs"
    assert Store(f"{data}/", f"{data}/version-2/").directories == (data / "version-2",)
    assert Store(str(data), str(logs)).directories == (data / "version-2", logs / "version-2")


def test_files_to_restore_start_at_the_newest_complete_snapshot(tmp_path):
    data, logs = tmp_path / "data", tmp_path / "logs"
    paths = [write_log(logs, first, filler(first, first + 9)) for first in (1, 11, 21)]
    store = Store(str(data), str(logs))
    assert store.files_to_restore() == paths
    write_snapshot(data, 5)
    snapshot = write_snapshot(data, 15)
    write_snapshot(data, 25, snapshot_content()[:-1])
    epoch = snapshot.with_name("currentEpoch")
    epoch.write_text("1")
    assert store.files_to_restore() == [snapshot, *paths[1:], epoch]


@pytest.mark.parametrize("content", [b"", b"ZK", bytes(4096), LOG_HEADER, LOG_HEADER + filler(4, 4)[:-1]])
def test_a_log_with_no_whole_record_is_empty(store, tmp_path, content):
    write_log(tmp_path, 1, filler(1, 3))
    empty = write_log(tmp_path, 4, b"")
    empty.write_bytes(content)
    assert store.empty_logs() == [empty]
    assert store.last_zxid() == 3


def test_sync_reaches_the_newest_records(store, tmp_path, monkeypatch):
    write_log(tmp_path, 1, filler(1, 3))
    newest = write_log(tmp_path, 4, filler(4, 5))
    empty = write_log(tmp_path, 6, b"")
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    store.sync()
    assert synced == [path.stat().st_ino for path in (empty, newest, newest.parent)]


def test_accepted_epoch(store, tmp_path):
    assert store.accepted_epoch() == 0
    path = write_snapshot(tmp_path, 0).with_name("acceptedEpoch")
    path.write_text("12")
    assert store.accepted_epoch() == 12
    path.write_text("")
    with pytest.raises(MigrationError, match="acceptedEpoch is damaged"):
        store.accepted_epoch()
