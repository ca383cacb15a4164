import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.tail import Tail
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.subtree import Subtree
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.records import Transaction

X = 0x2_0000_0010
TENANT, OF_A_DEST = 0x0100_0000_0000_0007, 0x1500_0000_0000_0007


def harm(*transactions, chroot="/teams/kafka", mark=X, clients=()):
    tail = Tail(X, Subtree.of_kafka(chroot), [0x15, 0x16, 0x17])
    tail.extend(lambda _: transactions)
    return tail.harm(mark, clients)


def write(*paths, zxid=X + 1, session=TENANT, kind="setData"):
    return Transaction(zxid, session, 0, kind, paths)


@pytest.mark.parametrize("path", ["/other", "/teams/other", "/teams/kafka2", "/team", "/zookeeper/config"])
def test_another_tenants_write_is_harmless(path):
    assert harm(write(path)) is None


@pytest.mark.parametrize("path", ["/teams/kafka", "/teams/kafka/brokers/ids/1", "/teams", "/"])
def test_a_write_to_the_subtree_or_above_it_is_not(path):
    assert harm(write("/other", path, kind="multi"), write("/other", zxid=X + 2)) == f"a client wrote {path}"


def test_with_no_chroot_only_kafkas_own_znodes_and_the_root_count():
    found = [path for path in ("/", "/brokers/ids", "/solr") if harm(write(path), chroot="")]
    assert found == ["/", "/brokers/ids"]


@pytest.mark.parametrize("kind", ["createSession", "closeSession", "error", "setData"])
def test_nothing_that_a_client_of_the_dests_does_is_harmless(kind):
    assert harm(write(kind=kind)) is None
    assert "0x1500000000000007" in harm(write(session=OF_A_DEST, kind=kind))
    # The source opened this one, and it has moved.
    assert "0x100000000000007" in harm(write(kind=kind), clients=[TENANT])


def test_every_zxid_must_be_there_in_one_epoch():
    assert harm(write("/other", zxid=X + 2)) == "the log skipped zxid 0x200000011"
    assert harm(write("/other", zxid=0x3_0000_0001), mark=0x3_0000_0001) == "the source elected a leader"
    assert harm(mark=0x3_0000_0000) == "the source elected a leader"


def test_a_record_that_cannot_be_read_is_not_harmless():
    def damaged(_):
        raise MigrationError("Its type, 99, is unknown.")

    tail = Tail(X, Subtree.of_kafka("/kafka"), [])
    tail.extend(damaged)
    assert tail.harm(X, ()) == "the log could not be followed (Its type, 99, is unknown)"
