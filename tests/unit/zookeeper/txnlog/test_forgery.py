"""Znode data that looks like records, with good checksums and the zxids that would come next."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.subtree import Subtree
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.boundary import proven_boundary
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.logfile import LogFile
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store
from hypothesis import given, settings
from hypothesis import strategies as st
from unit.zookeeper.txnlog.synthetic import LOG_HEADER, filler, record, set_data, write_log


def forged(size, first_zxid=1000):
    return b"B" + filler(first_zxid, first_zxid + size // 1000, "/kafka/forged", size=920)


@pytest.mark.parametrize("before", [0, 1, 999])
@pytest.mark.parametrize("size", [1, 100_000, 4_000_000])
@pytest.mark.parametrize("missing", [0, 1, 5, 500])
@pytest.mark.parametrize("padding", [0, 1 << 20])
def test_a_forged_chain_in_the_last_record(store, tmp_path, before, size, missing, padding):
    # With five bytes missing, the log ends exactly where the forged chain does.
    last = record(before + 1, set_data("/other", forged(size, before + 1)))
    write_log(tmp_path, 1, filler(1, before) + last[: len(last) - missing], padding)
    whole = before + (not missing)
    assert store.last_zxid() == whole
    assert [each.zxid for each in store.tail(3)] == list(range(1, whole + 1))[-3:]
    assert store.tail(1, Subtree.under("/kafka")) == []


def test_an_overlong_record_is_reached_forwards(store, tmp_path):
    beyond_the_bound = record(5001, set_data("/other", b"x" * (6 << 20)))
    path = write_log(tmp_path, 1, filler(1, 5000) + beyond_the_bound)
    with closing(LogFile(path)) as log:
        assert proven_boundary(log, 6 << 20) is None
    assert [each.zxid for each in store.tail(2)] == [5000, 5001]


def test_where_the_proof_fails_the_log_is_read_forwards(store, tmp_path):
    # Every record holds a look-alike that reaches over the start of the next.
    reaching = b"B" + filler(7, 7, size=80)[:60]
    path = write_log(tmp_path, 1, (record(zxid, set_data("/other", reaching)) for zxid in range(1, 5001)))
    with closing(LogFile(path)) as log:
        assert proven_boundary(log, 500_000) is None
    assert [each.zxid for each in store.tail(1000)] == list(range(4001, 5001))


DATA = st.one_of(
    st.binary(max_size=50),
    st.integers(0, 100_000).map(bytes),
    st.integers(0, 100_000).map(forged),
    st.integers(0, 500).map(lambda count: (b"B" + filler(7, 7, size=50)[:60]) * count),
    st.integers(0, 100_000).map(lambda size: b"B" + filler(7, 7, size=size)[:60]),
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    writes=st.lists(st.tuples(st.sampled_from(["/kafka", "/kafka/a", "/kafka2"]), DATA), min_size=1, max_size=25),
    share=st.floats(0, 1),
    padding=st.sampled_from([0, 7, 1 << 20]),
)
def test_any_log_cut_anywhere_reads_as_its_whole_records(writes, share, padding):
    records = [record(zxid, set_data(*write)) for zxid, write in enumerate(writes, 1)]
    starts = [len(LOG_HEADER)]
    for content in records:
        starts.append(starts[-1] + len(content))
    written = b"".join(records)
    written = written[: round(len(written) * share)]
    whole = [zxid for zxid in range(1, len(records) + 1) if starts[zxid] <= len(LOG_HEADER) + len(written)]
    with tempfile.TemporaryDirectory() as directory:
        path = write_log(Path(directory), 1, written, padding)
        store = Store(directory)
        assert store.last_zxid() == len(whole)
        assert [each.zxid for each in store.tail(100)] == whole
        in_subtree = [zxid for zxid in whole if writes[zxid - 1][0] != "/kafka2"]
        assert [each.zxid for each in store.tail(100, Subtree.under("/kafka"))] == in_subtree
        with closing(LogFile(path)) as log:
            assert {proven_boundary(log, at) for at in range(16, len(written), 9973)} <= {None, *starts}
