import os
from contextlib import closing

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.subtree import Subtree
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.logfile import LogFile
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.scan import Sieve
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.writers import Writer
from unit.zookeeper.txnlog.synthetic import (
    LOG_HEADER,
    TIME_MS,
    check,
    close_session,
    error,
    filler,
    multi,
    old_close_session,
    overwrite,
    record,
    set_data,
    write_log,
)

KAFKA = Subtree.under("/kafka")


def zxids(transactions):
    return [each.zxid for each in transactions]


def write_operations(data_dir, *operations):
    write_log(data_dir, 1, (record(zxid, operation) for zxid, operation in enumerate(operations, 1)))


@pytest.mark.parametrize("count", [0, 1, 10, 4000, 9000])
def test_the_tail_spans_logs_in_the_order_of_their_hex_names(store, tmp_path, count):
    for first, last in ((1, 9), (10, 255), (256, 4999), (5000, 5004)):
        write_log(tmp_path, first, filler(first, last))
    write_log(tmp_path, 5005, b"")
    assert zxids(store.tail(count)) == list(range(max(5005 - count, 1), 5005))


def test_a_subtree_keeps_what_changes_it_or_may(store, tmp_path):
    wanted = [
        set_data("/kafka"),
        set_data("/kafka/" + "a" * 70_000),
        multi(set_data("/other"), set_data("/kafka/a")),
        close_session("/other", "/kafka/brokers/ids/1"),
        old_close_session(),
    ]
    unwanted = [
        set_data("/kafka2"),
        set_data("/other/kafka/a"),
        set_data("/other", b"/kafka/a"),
        multi(check("/kafka/controller_epoch"), set_data("/other")),
        multi(set_data("/kafka/a"), error()),
        close_session(),
        close_session("/kafka2/a"),
    ]
    write_operations(tmp_path, *wanted, *unwanted)
    assert zxids(store.tail(100, KAFKA)) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(("subtree", "expected"), [(Subtree.of_kafka(""), [2, 3]), (Subtree.under("/"), [1, 2, 3, 4])])
def test_subtrees_at_the_root(store, tmp_path, subtree, expected):
    write_operations(tmp_path, *map(set_data, ("/", "/controller_epoch", "/brokers/ids/1", "/controllers")), error())
    assert zxids(store.tail(100, subtree)) == expected


def test_a_match_at_the_start_of_a_long_log(store, tmp_path):
    write_log(tmp_path, 1, filler(1, 1, "/kafka") + filler(2, 10_000, size=1000))
    assert zxids(store.tail(10, KAFKA)) == [1]


@pytest.mark.parametrize("at", [9, 11, 70])
def test_damage_far_from_the_end_is_reported_once_it_is_read(store, tmp_path, at):
    log = write_log(tmp_path, 1, filler(1, 40_000))
    offset = len(LOG_HEADER) + len(filler(1, 10))
    overwrite(log, offset + at, b"\x01")
    assert zxids(store.tail(1)) == [40_000]
    with pytest.raises(MigrationError, match=f"{log} is damaged at offset {offset}:"):
        store.tail(40_000)


def test_a_log_that_shrank_is_not_mapped(tmp_path):
    path = write_log(tmp_path, 1, filler(1, 100), padding=0)
    with closing(LogFile(path)) as log:
        size = log.size()
        os.truncate(path, 100)
        with pytest.raises(MigrationError, match="shrank"):
            Sieve(None).offsets(log, len(LOG_HEADER), size)


def test_sessions_writing(store, tmp_path):
    still_open, closed, owner, tenant, ignored = (server << 56 | 1 for server in (1, 2, 200, 3, 4))
    history = [
        (closed, set_data("/kafka/a")),
        (still_open, set_data("/kafka/b")),
        (ignored, set_data("/kafka/c")),
        (tenant, set_data("/kafka2", b"/kafka/a")),
        (tenant, multi(set_data("/kafka/a"), error())),
        (still_open, multi(set_data("/kafka/d"), set_data("/other"))),
        (closed, old_close_session()),
        (tenant, old_close_session()),
        (owner, close_session("/kafka/controller")),
    ]
    records = [record(zxid, operation, session=session) for zxid, (session, operation) in enumerate(history, 1)]
    write_log(tmp_path, 1, records[:3])
    write_log(tmp_path, 4, [*records[3:], filler(10, 5000)])
    assert store.sessions_writing(KAFKA, ignore_servers={4}) == [
        Writer(closed, 1, TIME_MS, "/kafka/a", writes=1, closed=True),
        Writer(still_open, 6, TIME_MS, "/kafka/d", writes=2, closed=False),
        Writer(owner, 9, TIME_MS, "/kafka/controller", writes=1, closed=True),
    ]


@pytest.mark.parametrize("zxid", [0, 255, 4990, 5004, 6000])
def test_what_follows_a_zxid_spans_logs(store, tmp_path, zxid):
    for first, last in ((1, 255), (256, 4999), (5000, 5004)):
        write_log(tmp_path, first, filler(first, last))
    assert zxids(store.after(zxid)) == list(range(zxid + 1, 5005))


def test_a_writes_age_counts_from_the_newest_transaction_and_older_logs_are_not_read(store, tmp_path):
    write_log(tmp_path, 1, b"not even a record" * 10)
    seconds_and_operations = [(0, set_data("/kafka/a")), (50, set_data("/kafka/a")), (90, set_data("/kafka/b"))]
    seconds_and_operations += [(95, old_close_session()), (100, set_data("/other"))]
    timed = enumerate(seconds_and_operations, 2)
    write_log(tmp_path, 2, (record(zxid, what, time_ms=TIME_MS + 1000 * when) for zxid, (when, what) in timed))
    assert store.write_ages(KAFKA, 60, 10) == [10, 50]
    assert store.write_ages(KAFKA, 60, 1) == [10]
    assert store.write_ages(Subtree.under("/quiet"), 60, 10) == []
