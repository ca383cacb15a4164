import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.subtree import Subtree


@pytest.mark.parametrize(
    ("chroot", "inside", "outside"),
    [
        ("/kafka", ["/kafka", "/kafka/brokers"], ["/", "/kafka2", "/brokers"]),
        ("/a/b/", ["/a/b", "/a/b/c"], ["/a", "/a/bc"]),
        ("", ["/brokers/ids/1", "/controller_epoch"], ["/", "/hbase", "/zookeeper/config", "/configs"]),
        ("/", ["/controller"], ["/hbase"]),
    ],
)
def test_which_znodes_are_kafkas(chroot, inside, outside):
    assert [path for path in inside + outside if path in Subtree.of_kafka(chroot)] == inside


def test_everything_is_under_the_root():
    assert "/" in Subtree.under("/")
    assert "/hbase/master" in Subtree.under("/")
