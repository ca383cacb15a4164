from dataclasses import replace

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.records import (
    Transaction,
    decode,
)
from unit.zookeeper.txnlog.synthetic import (
    DIGEST,
    TIME_MS,
    buffer,
    check,
    close_session,
    error,
    integer,
    multi,
    old_close_session,
    record,
    set_data,
)


def decoded(operation, **fields):
    return decode(record(9, operation, **fields)[12:-1])


@pytest.mark.parametrize("digest", [b"", DIGEST])
@pytest.mark.parametrize(
    ("operation", "name", "paths"),
    [
        ((1, buffer("/a")), "create", ("/a",)),
        ((2, buffer("/a")), "delete", ("/a",)),
        (set_data("/größe"), "setData", ("/größe",)),
        ((7, buffer("/a")), "setACL", ("/a",)),
        ((15, buffer("/a")), "create2", ("/a",)),
        ((16, buffer("/zookeeper/config")), "reconfig", ("/zookeeper/config",)),
        ((19, buffer("/a")), "createContainer", ("/a",)),
        ((20, buffer("/a")), "deleteContainer", ("/a",)),
        ((21, buffer("/a")), "createTTL", ("/a",)),
        ((-10, integer(6000)), "createSession", ()),
        (check("/a"), "check", ()),
        (error(), "error", ()),
        (multi(), "multi", ()),
        (multi(check("/a"), set_data("/b"), set_data("/c"), set_data("/b")), "multi", ("/b", "/c")),
        (multi(set_data("/a"), error(), error()), "multi", ()),
        (close_session(), "closeSession", ()),
        (close_session("/a", "/b"), "closeSession", ("/a", "/b")),
        (close_session("/abc"), "closeSession", ("/abc",)),
    ],
)
def test_every_type_gives_the_paths_that_it_changes(operation, name, paths, digest):
    session = 0xFE00_0000_0000_0001
    transaction = decoded(operation, session=session, digest=digest)
    assert replace(transaction, leaves_data=False) == Transaction(9, session, TIME_MS, name, paths)


@pytest.mark.parametrize(
    ("operation", "leaves_data"),
    [
        (set_data("/a"), True),
        (multi((2, buffer("/a")), set_data("/b")), True),
        (multi(check("/a"), (2, buffer("/a")), (2, buffer("/b"))), False),
        ((2, buffer("/a")), False),
        (close_session("/a"), False),
    ],
)
def test_deletions_leave_no_data_also_in_a_multi(operation, leaves_data):
    assert decoded(operation).leaves_data == leaves_data


@pytest.mark.parametrize("digest", [b"", DIGEST])
def test_an_old_close_session_has_unknown_paths(digest):
    transaction = decoded(old_close_session(), digest=digest)
    assert (transaction.paths, transaction.paths_unknown) == ((), True)


@pytest.mark.parametrize(
    ("operation", "cause"),
    [((99, b""), "type, 99"), ((5, b"\0"), "middle of a field"), ((5, integer(500)), "500 bytes")],
)
def test_nonsense_is_refused(operation, cause):
    with pytest.raises(ValueError, match=cause):
        decoded(operation)
