import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import ensemble

NEW = dict.fromkeys("abc")


@pytest.mark.parametrize(
    ("line", "host", "votes", "client"),
    [
        ("zk:2888:3888", "zk", True, None),
        ("zk:2888:3888:Observer", "zk", False, None),
        ("zk:2888:3888:participant;2181", "zk", True, ("0.0.0.0", 2181)),
        ("[fd00::1]:2888:3888:observer;[::1]:2182", "fd00::1", False, ("::1", 2182)),
        ("zk:2888:3888|other:2889:3889:observer;zk:2181", "zk", False, ("zk", 2181)),
    ],
)
def test_a_server_line_is_read(line, host, votes, client):
    server = {"id": 7, "host": host, "quorum_port": 2888, "election_port": 3888}
    [member] = ensemble.members({"server.7": line, "tickTime": "2000"}).values()
    assert (member.server, member.votes, member.client) == (server, votes, client)


@pytest.mark.parametrize(
    ("line", "client"), [("zk:2888:3888;;2281", None), ("zk:2888:3888;2181;2281", ("0.0.0.0", 2181))]
)
def test_a_line_may_give_the_tls_port_as_zookeeper_3_10_allows(line, client):
    member = ensemble.members({"server.7": line})[7]
    assert (member.client, member.client_endpoint(1, uses_tls=True)) == (client, ("zk", 2281))


def test_every_address_of_a_server_is_written_back():
    line = "a:2888:3888|[fd00::1]:2889:3889:observer"
    assert ensemble.server_lines(ensemble.members({"server.7": line})[7].addresses, "observer") == {"server.7": line}


@pytest.mark.parametrize("settings", [{"server.1": "zk:2888"}, {"server.one": "zk:2888:3888"}])
def test_a_malformed_server_line_is_refused(settings):
    with pytest.raises(MigrationError, match="not a server line"):
        ensemble.members(settings)


def test_a_server_line_brackets_ipv6():
    server = {"id": 7, "host": "fd00::1", "quorum_port": 1, "election_port": 2}
    assert ensemble.server_lines([server], "observer") == {"server.7": "[fd00::1]:1:2:observer"}


def test_ids_are_distinct_and_above_the_source_wherever_there_is_room():
    for highest in range(252):
        ids = list(ensemble.choose_ids(NEW, [0, highest], "cluster").values())
        assert ids == [ids[0], ids[0] + 1, ids[0] + 2]
        assert highest < ids[0] <= 252


def test_clusters_get_different_blocks_clear_of_the_source():
    firsts = {ensemble.choose_ids(NEW, [1, 2, 3], f"cluster-{n}")["a"] for n in range(300)}
    assert firsts == set(range(21, 122, 5))


def test_ids_stay_under_128_wherever_five_fit():
    for highest in range(123):
        for cluster in range(30):
            assert max(ensemble.choose_ids(dict.fromkeys("abcde"), [highest], str(cluster)).values()) <= 127


def test_usable_ids_are_kept_and_the_gaps_filled():
    kept = {"a": 41, "b": None, "c": 43, "d": 3}
    assert ensemble.choose_ids(kept, [1, 2, 3], "cluster") == {"a": 41, "b": 42, "c": 43, "d": 44}


def test_a_source_that_leaves_no_room_is_refused():
    with pytest.raises(MigrationError, match="id 252"):
        ensemble.choose_ids(NEW, [252], "cluster")


def test_the_leader_is_read_only_if_no_other_member_serves():
    modes = {"leader": "leader", "silent": None, "observer": "observer", "follower": "follower"}
    answers = {name: mode and {"mode": mode} for name, mode in modes.items()}
    assert ensemble.for_reading(answers) == ["follower", "observer", "leader", "silent"]
