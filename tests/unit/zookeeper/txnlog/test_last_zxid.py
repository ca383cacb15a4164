import gzip
import os
import threading

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.logfile import LogFile
from unit.zookeeper.txnlog.synthetic import (
    LOG_HEADER,
    buffer,
    filler,
    overwrite,
    record,
    set_data,
    snapshot_content,
    write_log,
    write_snapshot,
)

RECORD_SIZE = len(filler(1, 1))


def offset_of(zxid):
    return len(LOG_HEADER) + (zxid - 1) * RECORD_SIZE


@pytest.fixture
def bytes_read(monkeypatch):
    sizes = []
    read = LogFile.read
    monkeypatch.setattr(LogFile, "read", lambda log, at, size: sizes.append(size) or read(log, at, size))
    return sizes


def test_nothing_on_disk_is_zero(store):
    assert store.last_zxid() == 0


@pytest.mark.parametrize("padding", [0, 1, 11, 12, 13, 4096, 64 << 20])
@pytest.mark.parametrize("count", [1, 3000])
def test_padding_is_not_content(store, tmp_path, count, padding):
    write_log(tmp_path, 1, filler(1, count), padding)
    assert store.last_zxid() == count


def test_a_record_counts_only_with_its_last_byte(store, tmp_path):
    log = write_log(tmp_path, 1, filler(1, 500))
    seen = []
    for index, byte in enumerate(filler(501, 501)):
        overwrite(log, offset_of(501) + index, bytes([byte]))
        seen.append(store.last_zxid())
    assert seen == [500] * (RECORD_SIZE - 1) + [501]


def test_polling_follows_a_roll_a_truncation_and_a_replaced_file(store, tmp_path):
    first = write_log(tmp_path, 1, filler(1, 15))
    assert store.last_zxid() == 15
    second = write_log(tmp_path, 16, b"")
    assert store.last_zxid() == 15
    overwrite(second, len(LOG_HEADER), filler(16, 20))
    assert store.last_zxid() == 20
    second.unlink()
    os.truncate(first, offset_of(11))
    assert store.last_zxid() == 10
    write_log(tmp_path, 1, filler(1, 4, size=1000))
    assert store.last_zxid() == 4
    first.parent.rename(tmp_path / "aside")
    assert store.last_zxid() == 0


def test_a_truncation_inside_the_last_record_is_noticed(store, tmp_path):
    log = write_log(tmp_path, 1, filler(1, 5))
    assert store.last_zxid() == 5
    os.truncate(log, offset_of(6) - 1)
    assert store.last_zxid() == 4


def test_reading_is_bounded_at_first_and_tiny_afterwards(store, tmp_path, bytes_read):
    write_log(tmp_path, 1, filler(1, 20_000, size=1000))
    assert store.last_zxid() == 20_000
    assert sum(bytes_read) < 5 << 20
    bytes_read.clear()
    assert store.last_zxid() == 20_000
    assert sum(bytes_read) < 5000


def test_polling_a_log_being_written_never_runs_ahead(store, tmp_path):
    log = write_log(tmp_path, 1, b"", padding=4096)
    begun = 0

    def append():
        nonlocal begun
        with log.open("r+b", buffering=0) as file:
            file.seek(len(LOG_HEADER))
            for zxid in range(1, 3001):
                content = filler(zxid, zxid, size=zxid * 7 % 9000)
                file.write(content[:-1])
                begun = zxid
                file.write(content[-1:])

    writer = threading.Thread(target=append)
    writer.start()
    previous = 0
    while writer.is_alive():
        zxid = store.last_zxid()
        assert previous <= zxid <= begun
        previous = zxid
    assert store.last_zxid() == 3000


@pytest.mark.parametrize(
    ("at", "content", "cause"),
    [
        (70, b"?", "checksum is wrong"),
        (0, b"?", "no record starts there"),
        (RECORD_SIZE - 1, b"?", "does not end where"),
        (RECORD_SIZE - 1, b"\0", "data follows"),
        (0, bytes(RECORD_SIZE), "data follows"),
    ],
)
def test_damage_names_the_file_and_the_offset(store, tmp_path, at, content, cause):
    log = write_log(tmp_path, 1, filler(1, 3000))
    overwrite(log, offset_of(2998) + at, content)
    with pytest.raises(MigrationError, match=f"{log} is damaged at offset {offset_of(2998)}: .*{cause}"):
        store.last_zxid()


def test_another_kind_of_file_is_refused(store, tmp_path):
    write_log(tmp_path, 1, b"").write_bytes(record(1, set_data("/a")) + b"text")
    with pytest.raises(MigrationError, match="offset 0: it does not start with ZKLG"):
        store.last_zxid()


def as_snappy(content):
    pieces = (content[at : at + 40] for at in range(0, len(content), 40))
    literals = (bytes([len(piece), (len(piece) - 1) << 2]) + piece for piece in pieces)
    return b"\x82SNAPPY\0\0\0\0\1\0\0\0\1" + b"".join(map(buffer, literals))


FORMS = [("", bytes), (".gz", gzip.compress), (".snappy", as_snappy)]


@pytest.mark.parametrize("extras", [(), (bytes(20),), (bytes(20), bytes(8)), (bytes(8),)])
@pytest.mark.parametrize(("suffix", "pack"), FORMS)
def test_a_snapshot_beyond_the_logs_counts(store, tmp_path, suffix, pack, extras):
    write_log(tmp_path, 1, filler(1, 5))
    write_snapshot(tmp_path, 2 << 32, pack(snapshot_content(*extras)), suffix)
    assert store.last_zxid() == 2 << 32


@pytest.mark.parametrize(("suffix", "pack"), FORMS)
def test_a_snapshot_counts_only_with_its_last_byte(store, tmp_path, suffix, pack):
    write_snapshot(tmp_path, 3)
    content = pack(snapshot_content())
    seen = []
    for size in range(len(content) + 1):
        write_snapshot(tmp_path, 9, content[:size], suffix)
        seen.append(store.last_zxid())
    assert seen == [3] * len(content) + [9]


def test_a_snapshot_with_a_wrong_checksum_does_not_count(store, tmp_path):
    write_snapshot(tmp_path, 9, snapshot_content().replace(b"data", b"atad"))
    assert store.last_zxid() == 0
