"""The survey's conclusions, from made-up reports. tests/faults draws them from real servers."""

import pytest
import yaml
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model import request
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey import checks
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.overview import overview
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.plan import plan
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops import log_findings
from unit.survey.made_up import ON_DEST, ON_SOURCE, ZXID, serving


def writer(*, closed, zxid=ZXID, path="/kafka/admin/x"):
    return {"session": ON_SOURCE, "last_zxid": zxid, "last_path": path, "closed": closed}


def test_a_ready_cluster_gets_an_order(reports):
    order = plan(reports.situation(), "phase3")["order"]
    assert checks.findings(reports.situation()) == []
    assert (order["attempt"], order["timer_seconds"]) == (1, 5.0)
    assert [each["id"] for each in order["dest_servers"]] == [41, 42, 43]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda r: r.dests["d2"]["serving"].update(zxid=ZXID - 1001), "d2: It lags"),
        (lambda r: r.dests["d2"].update(serving=serving("observer", "3.9.3")), "3.9.3, which can lose data"),
        (lambda r: r.dests["d2"].update(serving=serving("observer", "3.7.2")), "3.7.2, which is not known to be safe"),
        (lambda r: r.source["serving"]["s1:2181"].update(version="3.9.4"), "older than the source's"),
        (lambda r: r.broker.update(uses_tls=True), "b1: It reaches ZooKeeper over TLS"),
        (lambda r: r.choices.update(uses_tls=True), "b1: It reaches ZooKeeper without TLS"),
        (lambda r: r.dests.pop("d3"), "It has 2 dest hosts"),
        (lambda r: r.source.update(version="200000003"), "d1, d2, d3: The source has been reconfigured"),
        (lambda r: r.source.update(sealed=True), "the cluster has already moved"),
        (lambda r: r.kafka.update(in_kraft_migration=True), "KRaft"),
        (lambda r: r.broker.update(cluster_id="other"), "b1: Its chroot or cluster id is another cluster's"),
        (lambda r: r.broker.update(overridden=["zookeeper.connect"]), "--override"),
        (lambda r: r.registered.update({"9": ["0x1", ON_SOURCE]}), "broker 9: It is registered"),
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
    reports.registered["9"] = ["0x1", ON_SOURCE]
    reports.choices["excused_brokers"] = [9]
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
    assert (ON_SOURCE in reports.refusal()) == blocks


@pytest.mark.parametrize(
    "given",
    [
        ON_SOURCE,
        [ON_SOURCE],
        [int(ON_SOURCE, 16)],
        f"0x5,{ON_SOURCE.upper()}",
        "0x0100000000000001",
        int(ON_SOURCE, 16),
        str(int(ON_SOURCE, 16)),
        f"['0x5', '{ON_SOURCE}']",
        yaml.safe_load("100000000000001"),
        yaml.safe_load("0100000000000001"),
    ],
)
def test_a_stopped_writer_may_be_named_as_yaml_or_the_command_line_gives_it(reports, given):
    reports.dests["d1"]["logs"]["writers"] = [writer(closed=True)]
    reports.choices["stopped_writers"] = given
    assert reports.refusal() == ""


def test_a_stopped_writer_that_is_no_id_is_named(reports):
    reports.choices["stopped_writers"] = "cruise-control"
    with pytest.raises(MigrationError, match="zk_migration_stopped_writers has 'cruise-control'"):
        reports.situation()


def test_a_writer_that_is_still_connected_cannot_be_called_stopped(reports):
    reports.dests["d1"]["logs"]["writers"] = [writer(closed=False)]
    reports.choices["stopped_writers"] = ON_SOURCE
    assert reports.refusal() == ""
    reports.source_sessions[ON_SOURCE] = {"address": "192.0.2.7"}
    assert "from 192.0.2.7" in reports.refusal()


def test_logs_count_as_unread_only_where_no_dest_has_read_them(reports):
    for dest, read in zip(reports.dests.values(), ([[1, 10], [50, 90]], [[5, 20], [40, 60]], [[91, 99]]), strict=True):
        dest["logs"]["read"] = read
    assert reports.situation().hosts.unread_zxids == [[20, 40]]


def test_a_route_that_the_first_release_journalled_gives_the_members_and_needs_no_new_join(reports):
    for dest in reports.dests.values():
        dest["joined"]["route"]["source_connect"] = "alias:2281/kafka"
    assert reports.situation().hosts.source_endpoints == ["s1:2281"]
    assert reports.refusal() == ""


def test_an_alias_that_the_first_release_fenced_is_not_fenced_again(reports):
    order = plan(reports.situation(), "phase3")["order"] | {"source_hosts": ["alias", "s1"]}
    attempt = {"attempt": 1, "outcome": "promoted", "finished": True, "order": order, "last_zxid": "0x1"}
    for dest in reports.dests.values():
        dest["joined"]["route"]["source_connect"] = "alias:2181,s1:2181/kafka"
        dest["attempt"] = attempt
    assert plan(reports.situation(), "phase3")["order"]["source_hosts"] == ["s1"]


def test_a_source_that_counts_observers_is_refused_unless_brokers_have_moved(reports):
    reports.source["serving"]["s1:2181"]["version"] = "3.4.12"
    assert reports.refusal() == ""
    reports.broker.update(connect="s1:2181/kafka", started_with={"zookeeper.connect": "s1:2181/kafka"})
    reports.registered["1"][1] = ON_SOURCE
    assert "upgrade it to 3.4.13" in reports.refusal("phase2")


def test_dests_that_do_not_serve_are_repaired_first(reports):
    reports.source["version"] = "200000003"
    reports.dests["d3"].update(serving=None)
    steps = plan(reports.situation(), "phase1")
    assert (steps["to_join"], steps["to_clear"]) == (["d3", "d1", "d2"], ["d3"])


def test_a_tree_that_has_grown_is_timed_again(reports):
    reports.dests["d1"]["serving"]["nodes"] = 500000
    assert "Run --tags phase1 first" in reports.refusal()


def test_a_host_in_both_ensembles_is_refused():
    groups = {"dest": ["a"], "brokers": ["b"], "source": ["a"]}
    [problem] = request.host_problems(request.Groups("dest", "brokers", "source"), groups, ["a", "b"])
    assert problem.startswith("a cannot be in both")


def test_a_dest_with_a_long_log_takes_a_new_snapshot_before_the_cutover(reports):
    reports.dests["d2"].update(replay_bytes=500 << 20)
    reports.dests["d3"].update(replay_bytes=20 << 20, snapshot_bytes=100 << 20)
    assert plan(reports.situation(), "phase3")["to_refresh"] == ["d2"]


def test_a_ready_cluster_is_healthy_and_one_with_a_stopped_dest_is_not(reports):
    assert overview(reports.situation(), is_verified=False)["healthy"]
    reports.dests["d3"].update(serving=None, running=False)
    status = overview(reports.situation(), is_verified=False)
    assert (status["healthy"], status["next"], status["dests"]["d3"]["mode"]) == (False, "phase1", "stopped")


@pytest.mark.parametrize("imposed", [None, 13000])
def test_a_stopped_broker_leaves_the_session_timeout_as_it_is(reports, imposed):
    for dest in reports.dests.values():
        dest["joined"]["observing"]["session_timeout_ms"] = imposed
    reports.broker.update(session_timeout_ms=None, interrupted=True)
    assert reports.refusal("phase2") == ""


def test_a_damaged_log_stands_in_the_way_of_the_cutover_alone(reports):
    reports.dests["d2"]["logs"]["problem"] = "The transaction log is damaged."
    assert ["damaged" in reports.refusal(goal) for goal in ("phase1", "rollback", "phase3")] == [False, False, True]


def test_no_port_is_held_while_a_cutover_is_open(reports):
    assert plan(reports.situation(), "ports")["dests"]["d1"]["idle_ports"] == [2888]
    attempt = {"attempt": 1, "state": "READY", "guard_running": True, "order": None, "last_zxid": None}
    reports.dests["d2"]["attempt"] = attempt | dict.fromkeys(("outcome", "verdict", "finished", "carried_out"))
    assert plan(reports.situation(), "ports")["dests"]["d1"]["idle_ports"] == []


def test_many_siblings_that_the_dests_clients_wrote_are_kept_as_their_parent():
    locks = {f"/app/locks/lock-{number}" for number in range(1000)}
    assert log_findings.summarized({*locks, "/app/config"}) == ["/app/config", "/app/locks"]
