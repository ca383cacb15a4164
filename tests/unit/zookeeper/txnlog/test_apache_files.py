"""ZooKeeper's own test files, where they lie beside the checkout."""

from pathlib import Path

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError

FILES = Path(__file__).resolve().parents[5] / "shared" / "data" / "apache-zookeeper"
pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason="Apache ZooKeeper's test files are absent")


def link(data_dir, name):
    (data_dir / "version-2").mkdir()
    (data_dir / "version-2" / Path(name).name).symlink_to(FILES / name)


@pytest.mark.parametrize(
    ("name", "count", "last_zxid"),
    [
        ("buffersize/set/version-2/log.1", 4, 0x4),
        ("buffersize/snapshot/version-2/log.1", 3, 0x3),
        ("buffersize/snapshot/version-2/snapshot.2", 0, 0x2),
        ("invalidsnap/version-2/log.1", 627, 0x273),
        ("invalidsnap/version-2/log.274", 967, 0x63A),
        ("invalidsnap/version-2/log.63b", 517, 0x83F),
    ],
)
def test_counts_are_those_of_the_toolkit(store, tmp_path, name, count, last_zxid):
    link(tmp_path, name)
    assert store.last_zxid() == last_zxid
    assert [each.zxid for each in store.tail(10_000)] == list(range(last_zxid - count + 1, last_zxid + 1))


def test_the_bad_checksum_is_found(store, tmp_path):
    link(tmp_path, "invalidsnap/version-2/log.42")
    with pytest.raises(MigrationError, match=r"log\.42 is damaged at offset 61:"):
        store.tail(1)
