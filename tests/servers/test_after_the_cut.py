"""The search for late writes, and the cleanup, on a real dest that has left its source."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cleanup import prune
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.zxid import opened_by
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import verify
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import waiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import bulk
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store
from kazoo.security import make_acl
from servers.loopback_site import fill, kafka_znodes, running_site, start, tenant_znodes
from servers.standalone import session

TOPICS = "/kafka/brokers/topics/team.events-"
TENANTS = ("/resumed", "/written", "/grown", "/shrunk", "/locked")


@pytest.fixture(scope="module", params=["3.4.14", "3.8.6"])
def site(request, tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("site"), request.param) as site:
        with session(str(site.leader.endpoint)) as client:
            site.znodes = fill(client, kafka_znodes(4000))
            for root in TENANTS:
                fill(client, tenant_znodes(999, root))
            client.set_acls("/locked/0", [make_acl("world", "anyone", read=True)])
            client.create("/kafka/brokers/ids/1", ephemeral=True)
            start(site.dests)
            site.cut = client.last_zxid
            site.promote()
        yield site


def late_writes(site):
    return verify.late_writes(site.ensembles, site.cut, verify.Search.under("/kafka"))


def test_the_dests_own_writes_are_not_late_and_cost_the_source_little(site):
    with session(str(site.dests[0].endpoint)) as dest:
        for number in range(100):
            dest.set(f"{TOPICS}{number}/partitions/0/state", b"moved on")
        dest.delete(f"{TOPICS}5", recursive=True)
        dest.create(f"{TOPICS}unreadable", acl=[make_acl("ip", "192.0.2.1", create=True)])
    ensembles, before = site.ensembles, sum(each.requests() for each in site.sources)

    assert verify.late_writes(ensembles, site.cut, search := verify.Search.under("/kafka")) == []

    assert search.znodes == site.znodes
    assert sum(each.requests() for each in site.sources) - before < site.znodes / 20


def test_each_kind_of_late_write_is_found(site):
    with session(str(site.leader.endpoint)) as source:
        source.set(f"{TOPICS}7/partitions/0/state", b"the dest has rewritten this too")
        source.set(f"{TOPICS}107/partitions/2/state", b"late")
        source.set(f"{TOPICS}5/partitions/9/state", b"the dest has deleted this")
        source.create(f"{TOPICS}8/partitions/1/state/below/a-leaf", makepath=True)
        source.delete(f"{TOPICS}9/partitions/3/state")
    assert sorted(late_writes(site)) == [
        f"{TOPICS}107/partitions/2/state was changed",
        f"{TOPICS}5/partitions/9/state was changed",
        f"{TOPICS}7/partitions/0/state was changed",
        f"{TOPICS}8/partitions/1/state/below was created",
        f"{TOPICS}8/partitions/1/state/below/a-leaf was created",
        f"{TOPICS}9/partitions/3/state was deleted",
    ]


def test_the_parents_that_a_stray_broker_makes_again_are_no_late_writes(site):
    before = late_writes(site)
    with session(str(site.leader.endpoint)) as source:
        source.delete("/kafka/config/topics", recursive=True)
        assert late_writes(site) == before
        source.ensure_path("/kafka/config/topics/orders")
    assert set(late_writes(site)).difference(before) == {"/kafka/config/topics/orders was created"}


@pytest.fixture
def dest(site, monkeypatch):
    """Each call ends after one batch."""
    monkeypatch.setattr(waiting, "SLICE_SECONDS", -1)
    with connect([site.dests[0].endpoint], rest=prune.REST) as opened:
        bulk.try_out(opened)
        yield opened


def drop(site, dest, root, until=lambda pruning: False, pruning=None):
    pruning = pruning or prune.Pruning(unread=[root])
    while True:
        try:
            prune.take_steps(dest, prune.Use(site.cut, [each.id for each in site.dests], {}, []), pruning, deletes=True)
        except waiting.StillWaiting:
            if not until(pruning):
                continue
        return pruning


def test_a_cleanup_that_was_killed_is_finished_by_the_next(site, dest):
    killed = drop(site, dest, "/resumed", until=lambda pruning: pruning.deleted > 300)
    assert str(killed).startswith(f"{killed.deleted} of 1,000 znodes dropped, and about ")

    assert drop(site, dest, "/resumed").dropped == {"/resumed": 1000 - killed.deleted}

    assert not dest.client.exists("/resumed")
    logged = Store(str(site.dests[0].directory)).made_through([opened_by(dest.id)], after=site.cut)
    ours = [each for each in logged if each.session == dest.id and each.paths]
    assert 0 < len(ours) < 20
    assert not any(each.leaves_data for each in ours)


@pytest.mark.parametrize("root", ["/written", "/grown"])
def test_what_a_client_writes_during_the_cleanup_is_kept(site, dest, root):
    pruning = drop(site, dest, root, until=lambda pruning: pruning.deleted)
    next_to_go = pruning.left[-1][0]
    path = next_to_go if root == "/written" else dest.client.create(f"{next_to_go}/child")
    dest.client.set(path, b"acknowledged")

    drop(site, dest, root, pruning=pruning)

    assert dest.get(path)[0] == b"acknowledged"
    assert pruning.dropped == {}
    assert pruning.kept[root].startswith(f"a client has written {path} through the dest")


def test_a_znode_that_goes_by_itself_holds_nothing_up(site, dest):
    pruning = drop(site, dest, "/shrunk", until=lambda pruning: pruning.deleted)
    dest.client.delete(pruning.left[-1][0])
    assert list(drop(site, dest, "/shrunk", pruning=pruning).dropped) == ["/shrunk"]
    assert not dest.client.exists("/shrunk")


def test_a_root_whose_acl_is_in_the_way_is_named(site, dest):
    pruning = drop(site, dest, "/locked")
    assert (pruning.refused, pruning.dropped) == (["/locked"], {})
