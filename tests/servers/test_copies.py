"""The comparison, on real observers of a source that reads in bulk, and of one that cannot."""

import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import waiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._observer import copies
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import watches
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.compare import Comparison
from kazoo.security import make_acl
from servers import snapshot
from servers.loopback_site import fill, finished, kafka_znodes, running_site, start
from servers.standalone import session

TOPIC = "/kafka/brokers/topics/team.events-40"
STATE = f"{TOPIC}/partitions/7/state"
# They give the snapshots' tables more ACLs than the open one.
READABLE, SECRET = "/kafka/config/topics/team.events-0", "/secret"


@pytest.fixture(scope="module", params=["3.8.6", "3.4.14"])
def joined(request, tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("site"), request.param) as site:
        with session(str(site.leader.endpoint)) as client:
            site.znodes = fill(client, kafka_znodes(4000))
            client.set_acls(READABLE, [make_acl("world", "anyone", read=True)])
            client.create(SECRET, acl=[make_acl("ip", "192.0.2.1", all=True)])
        start(site.dests)
        site.is_old = request.param < "3.6"
        site.compared_before = tmp_path_factory.mktemp("state")
        compare(site.ensembles, site.compared_before)
        yield site


@pytest.fixture
def site(joined):
    start(joined.sources + joined.dests)
    return joined


def compare(ensembles, state_dir=None, said=str):
    if state_dir:
        (state_dir / "dest").mkdir(exist_ok=True)
    args = ensembles, copies.Progress(Comparison(["/kafka"], ["/kafka"])), state_dir and str(state_dir)
    return finished(lambda: copies.check_copies(*args, with_owners=False, check_mode=False), said)


@contextmanager
def planted(site, servers, plant):
    """Afterwards they are stopped, with their own data again."""
    for server in servers:
        server.stop()
        shutil.copytree(server.directory, server.directory.with_suffix(".sound"))
        with snapshot.edited(server.directory) as znodes:
            plant(znodes)
    try:
        start(site.sources + site.dests)
        yield
    finally:
        for server in servers:
            server.stop()
            shutil.rmtree(server.directory)
            server.directory.with_suffix(".sound").rename(server.directory)


def one_byte(znodes):
    znodes[STATE].data = znodes[STATE].data.replace(b"31", b"32")


def stat_field(name):
    return lambda znodes: znodes[STATE].stat.update({name: znodes[STATE].stat[name] + 1})


def acl_of(path):
    return lambda znodes: setattr(znodes[STATE], "acl", znodes[path].acl)


def renamed(znodes):
    znodes[f"{STATE}s"] = znodes.pop(STATE)


def spliced(znodes):
    """Another history gave this topic the same zxids, at other times."""
    for path in [path for path in znodes if path.startswith(TOPIC)]:
        znodes[path].stat["ctime"] -= 86_400_000


PLANTS = {
    "a byte": (one_byte, f"{STATE} has other data"),
    "a stat": (stat_field("mtime"), f"{STATE} has other data"),
    "an ACL's version": (stat_field("aversion"), f"{STATE} has another ACL"),
    "an ACL, with an equal stat": (acl_of(READABLE), f"{STATE} has another ACL"),
    "an ACL that keeps us out": (acl_of(SECRET), f"{STATE} cannot be read"),
    "an ACL that the table lacks": (lambda znodes: setattr(znodes[STATE], "acl", 99), f"{STATE} cannot be read"),
    "a missing znode": (lambda znodes: znodes.pop(STATE), f"{TOPIC}/partitions/7 has other children"),
    "a stray znode": (lambda znodes: znodes.update({f"{STATE}/x": replace(znodes[STATE])}), "has other children"),
    "as many children, of other names": (renamed, f"{STATE} is missing"),
    "a splice": (spliced, f"{TOPIC} was created at"),
}


@pytest.mark.parametrize("kind", PLANTS)
def test_a_difference_on_one_dest_is_caught_by_a_first_comparison_and_by_a_later_one(joined, kind):
    site, (plant, complaint) = joined, PLANTS[kind]
    with planted(site, site.dests[1:], plant):
        for state_dir in (None, site.compared_before):
            with pytest.raises(MigrationError, match=f"^On {site.dests[1].endpoint}, .*{complaint}"):
                compare(site.ensembles, state_dir)


@pytest.mark.parametrize(("plant", "complaint"), [(one_byte, "has other data"), (renamed, "is not on the source")])
def test_so_is_one_that_all_dests_share(joined, plant, complaint):
    site = joined
    with planted(site, site.dests, plant):
        for state_dir in (None, site.compared_before):
            with pytest.raises(MigrationError, match=complaint):
                compare(site.ensembles, state_dir)


def test_a_lone_dests_acls_are_all_compared_with_the_sources(site):
    def opened(znodes):
        znodes[READABLE].acl = znodes[STATE].acl

    with planted(site, site.dests[1:], opened), pytest.raises(MigrationError, match=f"{READABLE} has another ACL"):
        compare(site.ensembles._replace(dests=[site.dests[1].endpoint]))


def test_a_followers_own_wrong_stat_is_not_held_against_the_dests(site):
    """Its snapshot is a dest's, as its own predates the tree."""
    if site.is_old:
        pytest.skip("A server of 3.4 cannot load a newer one's snapshot.")
    with session(str(site.leader.endpoint)) as client:
        client.sync("/")
    follower = next(each for each in site.sources if each is not site.leader)
    assert follower.id < site.leader.id, "or it would win the next election"
    follower.stop()
    for path in (site.dests[0].directory / "version-2").glob("snapshot.*"):
        shutil.copy(path, follower.directory / "version-2")
    with planted(site, [follower], stat_field("pzxid")):
        with session(str(follower.endpoint)) as client:
            assert (stat := client.exists(STATE)).pzxid == stat.czxid + 1
        assert compare(site.ensembles) == site.znodes


def test_the_source_gets_few_requests_and_its_leader_no_walk(site, tmp_path):
    ensembles, leader = site.ensembles, site.leader
    follower = next(each for each in site.sources if each is not leader)

    def requests():
        before = follower.requests(), leader.requests()
        assert compare(ensembles, tmp_path) == site.znodes
        return follower.requests() - before[0], leader.requests() - before[1]

    (first, to_leader), (second, _) = requests(), requests()

    assert site.znodes < first < 1.05 * site.znodes if site.is_old else first < site.znodes / 80
    assert second < site.znodes / 80
    assert to_leader < 10


def test_a_long_comparison_says_how_far_it_is_and_goes_on(site, monkeypatch):
    monkeypatch.setattr(waiting, "SLICE_SECONDS", 0)
    monkeypatch.setattr(copies, "SLICE_SECONDS", 0)
    assert compare(site.ensembles, said=(said := []).append) == site.znodes
    assert f" of {site.znodes:,} znodes done, and about " in said[-1]


def test_writes_meanwhile_are_no_differences(site, monkeypatch):
    monkeypatch.setattr(watches, "MOST_PER_SESSION", 1000)
    stop = threading.Event()
    with session(str(site.leader.endpoint)) as client:

        def write():
            for number in count():
                client.set(f"/kafka/brokers/topics/team.events-{number % 30}/partitions/0/state", b"%d" % number)
                client.delete(client.create("/kafka/brokers/ids/change-", sequence=True))
                if stop.wait(0.002):
                    return

        writer = threading.Thread(target=write)
        writer.start()
        try:
            counts = [compare(site.ensembles, site.compared_before) for _ in range(3)]
        finally:
            stop.set()
            writer.join()
    assert set(counts) <= {site.znodes, site.znodes + 1}
