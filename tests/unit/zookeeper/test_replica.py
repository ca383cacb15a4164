from types import SimpleNamespace

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.replica import (
    Interval,
    Znode,
    difference,
)

DURING = Interval(floor=100, ceiling=110)


def znode(data=b"old", acl="open", **changed):
    stat = {"czxid": 5, "ctime": 1, "ephemeralOwner": 0, "mzxid": 6, "mtime": 2, "version": 1}
    stat |= {"pzxid": 7, "cversion": 1, "numChildren": 1, "aversion": 0}
    return Znode(data, SimpleNamespace(**stat | changed), [(31, ("digest", f"user:{acl}"))])


OLD = znode()
NEW = znode(b"new", mzxid=110, version=3)


@pytest.mark.parametrize(
    ("before", "copy", "after"),
    [
        (OLD, OLD, NEW),
        (OLD, znode(acl="x"), OLD),
        (OLD, NEW, NEW),
        (OLD, znode(b"between", mzxid=101, version=2), NEW),
        (OLD, znode(pzxid=105, cversion=2, numChildren=2), znode(pzxid=106, cversion=3)),
        (OLD, None, None),
        (OLD, None, znode(czxid=108)),
        (None, znode(czxid=105), None),
        (OLD, znode(acl="closed", aversion=1), znode(b"new", "closed", mzxid=110, aversion=1)),
    ],
)
def test_a_copy_may_be_anywhere_between_the_two_reads(before, copy, after):
    assert difference(before, copy, after, DURING) is None


@pytest.mark.parametrize(
    ("before", "copy", "after", "complaint"),
    [
        (OLD, None, NEW, "is missing"),
        (None, OLD, None, "is not on the source"),
        (None, znode(czxid=111), None, "is not on the source"),
        (OLD, znode(czxid=4), OLD, "was created at 0x4, and on the source at 0x5"),
        (OLD, znode(ctime=9), OLD, "was created"),
        (OLD, znode(ephemeralOwner=9), OLD, "was created"),
        (OLD, znode(b"foreign"), OLD, "has other data"),
        (OLD, znode(b"stale", mzxid=100), NEW, "has other data"),
        (OLD, znode(b"ahead", mzxid=111), NEW, "has other data"),
        (OLD, znode(numChildren=2), OLD, "has other children"),
        (OLD, znode(acl="closed"), OLD, "has another ACL"),
    ],
)
def test_a_copy_that_no_write_explains_differs(before, copy, after, complaint):
    assert difference(before, copy, after, DURING).startswith(complaint)
