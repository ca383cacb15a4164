"""What the survey and the seal make of znodes that Kafka's tools leave, on a real server that enforces ACLs."""

from itertools import count

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import or_problem
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import seal
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.metadata import KraftMigration, Metadata
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from kazoo.security import make_acl, make_digest_acl
from lab.software import zookeeper_jars
from servers.standalone import running_server

chroots = (f"/kafka{number}" for number in count())


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    with (
        running_server(zookeeper_jars("3.8.6"), tmp_path_factory.mktemp("zk"), {"zookeeper.skipACL": "no"}) as address,
        connect([Endpoint.parse(address)]) as session,
    ):
        session.client.add_auth("digest", "kafka:secret")
        yield session


@pytest.fixture
def chroot(source):
    path = next(chroots)
    for name, data in {"cluster/id": b'{"id": "ours"}', "controller_epoch": b"1", "brokers/ids": b""}.items():
        source.client.create(f"{path}/{name}", data, makepath=True)
    return path


@pytest.mark.parametrize(("owner", "is_refused"), [("kafka", False), ("another", True)])
def test_an_acl_under_which_we_could_not_seal_is_refused_and_left_as_it_is(source, chroot, owner, is_refused):
    acl = [make_digest_acl(owner, "secret", all=True), make_acl("world", "anyone", read=True)]
    before = source.client.set_acls(f"{chroot}/brokers/ids", acl)
    problem = or_problem(lambda: seal.try_out(source, [Endpoint.parse(source.where)], chroot))
    assert problem.startswith(f"We could not seal {chroot}/brokers/ids") if is_refused else problem is None
    assert source.client.exists(f"{chroot}/brokers/ids") == before


def test_only_a_migration_znode_with_data_means_kraft(source, chroot):
    source.client.create(f"{chroot}/migration", None)
    assert Metadata(source, chroot).kraft_migration() is KraftMigration.NONE
    source.client.set(f"{chroot}/migration", b'{"version": 0, "kraft_controller_id": 3000}')
    assert Metadata(source, chroot).kraft_migration() is KraftMigration.BEGUN
