import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import ConnectString, Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError


@pytest.mark.parametrize(
    ("text", "endpoint", "spelled"),
    [
        (" zk-1.example:2182 ", ("zk-1.example", 2182), "zk-1.example:2182"),
        ("10.0.0.1", ("10.0.0.1", 2181), "10.0.0.1:2181"),
        ("[fd00::1]:65535", ("fd00::1", 65535), "[fd00::1]:65535"),
        ("zk:", ("zk", 2181), "zk:2181"),
        ("fd00::1:2182", ("fd00::1", 2182), "[fd00::1]:2182"),
        ("[::1]", ("::1", 2181), "[::1]:2181"),
    ],
)
def test_an_endpoint_is_read_and_spelled(text, endpoint, spelled):
    assert Endpoint.parse(text) == endpoint
    assert str(Endpoint.parse(text)) == spelled


@pytest.mark.parametrize("text", ["", "fd00::1", "zk:port", "a b:1", "zk:65536"])
def test_a_malformed_endpoint_is_refused(text):
    with pytest.raises(MigrationError, match="not a host:port"):
        Endpoint.parse(text)


@pytest.mark.parametrize(
    ("text", "chroot", "spelled"),
    [
        ("a:1,b:2/kafka/prod", "/kafka/prod", "a:1,b:2/kafka/prod"),
        (" a, b:2,,a:2181/kafka/ ", "/kafka", "a:2181,b:2/kafka"),
        ("[::1]:1/", "", "[::1]:1"),
        ("a:1/x,y", "/x,y", "a:1/x,y"),
    ],
)
def test_a_connect_string_is_read_and_spelled(text, chroot, spelled):
    assert ConnectString.parse(text).chroot == chroot
    assert str(ConnectString.parse(text)) == spelled


@pytest.mark.parametrize(
    ("text", "complaint"), [("a:1/kafka,b:1/kafka", "chroot before its last host"), ("/kafka", "names no")]
)
def test_a_malformed_connect_string_is_refused(text, complaint):
    with pytest.raises(MigrationError, match=complaint):
        ConnectString.parse(text)
