"""The survey's conclusions, from made-up reports. tests/faults draws them from real servers."""

import pytest
import yaml
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import checks, log_findings, ports
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.overview import overview
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.plans import for_cutover
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.writers import Writer
from unit.survey.made_up import ON_DEST, ON_SOURCE, S1, ZXID, serving

WRITER = hex(ON_SOURCE)


def writer(*, closed, zxid=ZXID, path="/kafka/admin/x"):
    return Writer(ON_SOURCE, zxid, 0, path, 1, closed)


def test_a_ready_cluster_gets_a_plan_for_the_cutover(reports):
    plan = for_cutover(reports.situation()).plan
    assert checks.findings(reports.situation()) == []
    assert (plan["attempt"], plan["timer_seconds"]) == (1, 5.0)
    assert [each["id"] for each in plan["dest_servers"]] == [41, 42, 43]
    assert plan["standby_size"] == 2


def test_one_dest_whose_log_shows_a_busy_subtree_is_enough_to_do_without_a_standby(reports):
    reports.dests["d2"]["write_ages"] = list(range(100))
    assert for_cutover(reports.situation()).plan["standby_size"] == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda r: r.dests["d2"]["serving"].update(zxid=ZXID - 1001), "d2: It lags"),
        (lambda r: r.dests["d2"].update(serving=serving("observer", "3.9.3")), "3.9.3, which can lose data"),
        (lambda r: r.dests["d2"].update(serving=serving("observer", "3.7.2")), "3.7.2, which is not known to be safe"),
        (lambda r: r.source["serving"][S1].update(version="3.9.4"), "older than the source's"),
        (lambda r: r.broker.update(uses_tls=True), "b1: It reaches ZooKeeper over TLS"),
        (lambda r: r.variables.update(tls_ca_file="ca.pem"), "b1: It reaches ZooKeeper without TLS"),
        (lambda r: r.dests.pop("d3"), "It has 2 dest hosts"),
        (lambda r: r.source.update(version="200000003"), "d1, d2, d3: The source has been reconfigured"),
        (lambda r: r.source.update(sealed=True), "the cluster has already moved"),
        (lambda r: r.kafka.update(in_kraft_migration=True), "KRaft"),
        (lambda r: r.broker.update(cluster_id="other"), "b1: Its chroot or cluster id is another cluster's"),
        (lambda r: r.broker.update(overridden=["zookeeper.connect"]), "--override"),
        (lambda r: r.registered.update({"9": [1, ON_SOURCE]}), "broker 9: It is registered"),
        (lambda r: r.broker.update(started_with=None), "b1: Its config has changed since it started"),
        (lambda r: r.broker.update(started_with={"zookeeper.connect": "d1,d2,d3,s1/kafka"}), "b1: It started with"),
        (lambda r: r.dests["d2"].update(outdated=["localSessionsEnabled"]), "d2: It needs new values of localSes"),
        (lambda r: r.dests["d2"].update(starts_on_boot=False), "d2: ZooKeeper does not start on boot"),
        (lambda r: r.sessions.clear(), "b1: Its session is connected to no dest"),
        (lambda r: r.sessions[ON_DEST].update(timeout_ms=6000), "too short for an undo"),
    ],
)
def test_phase3_refuses(reports, spoil, message):
    spoil(reports)
    assert message in reports.refusal()


def test_an_excuse_does_not_cover_a_broker_that_lives_on_the_source(reports):
    reports.registered["9"] = [1, ON_SOURCE]
    reports.variables["excused_brokers"] = [9]
    assert "broker 9" in reports.refusal()


@pytest.mark.parametrize(
    ("seen", "blocks"),
    [
        (writer(closed=False, zxid=1), True),
        (writer(closed=True), True),
        (writer(closed=True, zxid=ZXID - 101), False),
        (writer(closed=True, path="/kafka/brokers/ids/1"), False),
        (writer(closed=True, path="/kafka/brokers/topics/t/partitions/0/state"), False),
        (writer(closed=True, path="/kafka/brokers/topics/t"), True),
    ],
    ids=["open", "ended after the brokers moved", "ended before", "a broker's", "a controller's", "a new topic"],
)
def test_which_writers_block(reports, seen, blocks):
    reports.dests["d1"]["logs"]["writers"] = [seen]
    assert (WRITER in reports.refusal()) == blocks


@pytest.mark.parametrize(
    "given",
    [
        WRITER,
        [WRITER],
        [ON_SOURCE],
        f"0x5,{WRITER.upper()}",
        "0x0100000000000001",
        ON_SOURCE,
        str(ON_SOURCE),
        f"['0x5', '{WRITER}']",
        yaml.safe_load("100000000000001"),
        yaml.safe_load("0100000000000001"),
    ],
)
def test_a_stopped_writer_may_be_named_as_yaml_or_the_command_line_gives_it(reports, given):
    reports.dests["d1"]["logs"]["writers"] = [writer(closed=True)]
    reports.variables["stopped_writers"] = given
    assert reports.refusal() == ""


def test_a_stopped_writer_that_is_no_id_is_named(reports):
    reports.variables["stopped_writers"] = "cruise-control"
    with pytest.raises(MigrationError, match="zk_migration_stopped_writers has 'cruise-control'"):
        reports.situation()


def test_a_writer_that_is_still_connected_cannot_be_called_stopped(reports):
    reports.dests["d1"]["logs"]["writers"] = [writer(closed=False)]
    reports.variables["stopped_writers"] = WRITER
    assert reports.refusal() == ""
    reports.source_sessions[ON_SOURCE] = {"address": "192.0.2.7"}
    assert "from 192.0.2.7" in reports.refusal()


def test_logs_count_as_unread_only_where_no_dest_has_read_them(reports):
    for dest, read in zip(reports.dests.values(), ([[1, 10], [50, 90]], [[5, 20], [40, 60]], [[91, 99]]), strict=True):
        dest["logs"]["read"] = read
    assert reports.situation().hosts.unread_zxids == [[20, 40]]


def test_other_names_for_the_sources_members_need_no_new_join(reports):
    for dest in reports.dests.values():
        dest["joined"]["topology"].update(source_connect="alias:2281/kafka", source_endpoints=["s1:2281"])
    assert reports.situation().hosts.source_endpoints == [("s1", 2281)]
    assert reports.refusal() == ""


def test_an_alias_that_the_first_release_fenced_is_not_fenced_again(reports):
    plan = for_cutover(reports.situation()).plan | {"source_hosts": ["alias", "s1"]}
    attempt = {"attempt": 1, "outcome": "promoted", "finished": True, "plan": plan, "last_zxid": 1}
    for dest in reports.dests.values():
        dest["joined"]["topology"]["source_connect"] = "alias:2181,s1:2181/kafka"
        dest["attempt"] = attempt
    assert for_cutover(reports.situation()).plan["source_hosts"] == ["s1"]


def test_a_source_that_counts_observers_is_refused_unless_brokers_have_moved(reports):
    reports.source["serving"][S1]["version"] = "3.4.12"
    assert reports.refusal() == ""
    reports.broker.update(connect="s1:2181/kafka", started_with={"zookeeper.connect": "s1:2181/kafka"})
    reports.registered["1"][1] = ON_SOURCE
    assert "upgrade it to 3.4.13" in reports.refusal("phase2")


def test_a_tree_that_has_grown_is_timed_again(reports):
    reports.dests["d1"]["serving"]["nodes"] = 500000
    assert "Run --tags phase1 first" in reports.refusal()


def test_a_ready_cluster_is_healthy_and_one_with_a_stopped_dest_is_not(reports):
    assert overview(reports.situation(), is_verified=False)["healthy"]
    reports.dests["d3"].update(serving=None, running=False)
    status = overview(reports.situation(), is_verified=False)
    assert (status["healthy"], status["next"], status["dests"]["d3"]["mode"]) == (False, "phase1", "stopped")


@pytest.mark.parametrize("imposed", [None, 13000])
def test_a_stopped_broker_leaves_the_session_timeout_as_it_is(reports, imposed):
    for dest in reports.dests.values():
        dest["joined"]["observing"]["session_timeout_ms"] = imposed
    reports.broker.update(session_timeout_ms=None, is_interrupted=True)
    assert reports.refusal("phase2") == ""


def test_a_damaged_log_stands_in_the_way_of_the_cutover_alone(reports):
    reports.dests["d2"]["logs"]["problem"] = "The transaction log is damaged."
    assert ["damaged" in reports.refusal(goal) for goal in ("phase1", "rollback", "phase3")] == [False, False, True]


def test_no_port_is_held_while_a_cutover_is_open(reports):
    assert ports.idle(reports.situation(), "d1") == [2888]
    attempt = {"attempt": 1, "state": "READY", "guard_running": True, "plan": None, "last_zxid": None}
    reports.dests["d2"]["attempt"] = attempt | dict.fromkeys(("outcome", "verdict", "finished", "carried_out"))
    assert ports.idle(reports.situation(), "d1") == []


def test_many_siblings_that_the_dests_clients_wrote_are_kept_as_their_parent():
    locks = {f"/app/locks/lock-{number}" for number in range(1000)}
    assert log_findings.summarized({*locks, "/app/config"}) == ["/app/config", "/app/locks"]
