"""What the survey and the seal make of znodes that Kafka's tools leave, on a real server that enforces ACLs."""

from itertools import count

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._client import late_writes
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._client.session import connect
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops import cluster_survey
from kazoo.security import make_acl, make_digest_acl
from lab.software import zookeeper_jars
from servers.standalone import running_server

QUESTIONS = {"excused_ids": [], "excused_topics": [], "check_health": False, "restarting_ids": [], "unread_zxids": []}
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
    problems = list(cluster_survey._seal_problems(source, [Endpoint.parse(source.where)], chroot))
    assert [f"We could not seal {chroot}/brokers/ids" in problem for problem in problems] == [True] * is_refused
    assert source.client.exists(f"{chroot}/brokers/ids") == before


def test_only_a_migration_znode_with_data_means_kraft(source, chroot):
    source.client.create(f"{chroot}/migration", None)
    assert not cluster_survey._kafka(source, chroot, QUESTIONS)["in_kraft_migration"]
    source.client.set(f"{chroot}/migration", b'{"version": 0, "kraft_controller_id": 3000}')
    assert cluster_survey._kafka(source, chroot, QUESTIONS)["in_kraft_migration"]


def test_the_parents_that_a_stray_broker_makes_again_are_no_late_writes(source, chroot, tmp_path):
    source.client.ensure_path(f"{chroot}/config/changes")
    cut = source.last_zxid
    for path in ("brokers/topics", "config/topics/orders"):
        source.client.ensure_path(f"{chroot}/{path}")
    with running_server(zookeeper_jars("3.8.6"), tmp_path, {}) as address, connect([Endpoint.parse(address)]) as dest:
        dest.client.ensure_path(f"{chroot}/brokers/topics/from-before")
        assert dest.last_zxid <= cut
        assert list(late_writes.find(source, dest, chroot, cut)) == [f"{chroot}/config/topics/orders was created"]
