"""Traps of the plain recipe, on real servers. T2 is in tests/faults, and T10 in test_promoted.py."""

import pytest
import scenario
from lab import Host, Spec, in_parallel, wait_until
from staging import held_in


@pytest.fixture(scope="module")
def moved(lab):
    """On a source with a config version, and with ids that nobody would guess."""
    scenario.start_moved(lab, "traps", Spec(source_ids=(7, 23, 105), source_lines=("reconfigEnabled=true",)))


@pytest.mark.usefixtures("moved")
def test_t4_the_dests_copy_the_sources_config_version(lab, on):
    version = lab.client.znode(lab.sources[0], "/zookeeper/config")["data"].rpartition("\n")[2]
    assert version != "version=0"
    assert scenario.modes(lab) == ["observer"] * 3
    for dest in lab.dests:
        assert {version, "reconfigEnabled=false"} <= set(on(dest).file(dest.config_path).content_string.split())


@pytest.mark.usefixtures("moved")
def test_t8_the_sources_ids_are_discovered_and_the_dests_lie_above(lab, on):
    ids = {int(on(dest).file("/var/lib/zookeeper/myid").content) for dest in lab.dests}
    assert len(ids) == 3
    assert all(105 < each <= 254 for each in ids)
    assert on(lab.dests[0]).file(lab.dests[0].config_path).contains("^server.105=source3:")


@pytest.mark.usefixtures("moved")
def test_t3_a_dest_serves_no_stale_read_once_it_is_cut_off(lab):
    dest = lab.dests[0]
    lab.load.start_dest_writer(rate=30)
    scenario.let_the_load_show(lab)
    with held_in(lab, "DRAINED", dest) as run:
        in_parallel(lambda other: scenario.wait_for_state(other, "READY"), lab.dests[1:])
        assert dest.pid()
        assert scenario.modes(lab) == [None] * 3
        assert [other.pid() for other in lab.dests[1:]] == [None, None]
    assert run.result().rc == 0, run.output
    scenario.assert_migrated(lab)


@pytest.mark.usefixtures("moved")
def test_the_modules_alone_make_voters_only_behind_the_fence(lab):
    lab.restore("traps")
    dests = Host("zk_dest")
    servers = [{"id": int(dest.read("/var/lib/zookeeper/myid")), "host": dest.name} for dest in lab.dests]
    promote = {"state": "participant", "dest_servers": servers}
    assert "Run iptables_sever first" in scenario.run_module(lab, dests, "zk_observer_config", **promote).output

    sources = [source.name for source in lab.sources]
    assert scenario.changes(scenario.run_module(lab, dests, "iptables_sever", source_hosts=sources).output) == 3
    assert scenario.run_module(lab, dests, "zk_observer_config", **promote).rc == 0

    scenario.assert_fenced(lab)
    assert scenario.wait_until_kafka_is_served(lab) == "voters"


def test_t1_a_copy_on_top_of_old_data_is_found_though_its_zxid_is_the_sources(lab):
    """The plain recipe, by hand: an observer's config on a server that once ran alone."""
    lab.reset(Spec())
    in_parallel(Host.stop, lab.dests)
    dest = lab.dests[0]
    sources = "".join(f"server.{n}=source{n}:2888:3888\n" for n in (1, 2, 3))
    dest.run(
        f"sed -i '/^server/d' {dest.config_path}; cat >> {dest.config_path}; echo 9 > /var/lib/zookeeper/myid",
        stdin=f"{sources}server.9=dest1:2888:3888:observer\n",
    )
    dest.start()
    lab.client.wait_until_serving([dest])
    assert lab.client.znode(dest, "/old-app")
    wait_until(lambda: dest.srvr()["Zxid"] == lab.sources[0].srvr()["Zxid"], "equal zxids", timeout=10)

    result = scenario.run_module(lab, dest, "zxid_check", source=["source1"], dests=["dest1"], chroot="/kafka")

    assert result.rc != 0
    assert "On dest1:2181, /kafka " in result.output
