"""The survey's conclusions, from made-up reports. tests/faults draws them from real servers."""

import copy

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model import request
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.facts import no_cluster_facts
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey import checks, findings
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.hosts import Choices, Hosts
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.plan import plan
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.situation import Situation

ZXID = 0x100000500
IDS = {"d1": 41, "d2": 42, "d3": 43}
ROUTE = {"source_connect": "s1:2181/kafka", "dest_connect": "d1:2181,d2:2181,d3:2181/kafka", "dest_ids": IDS}
ON_DEST, ON_SOURCE = "0x2900000000000001", "0x100000000000001"


def server(number, host):
    return {"id": number, "host": host, "quorum_port": 2888, "election_port": 3888}


def serving(mode, version="3.8.6"):
    return {"mode": mode, "version": version, "zxid": ZXID, "nodes": 1000, "clients": 1}


def dest(name):
    observing = {
        "server": server(IDS[name], name),
        "source_servers": [server(1, "s1")],
        "source_version": "0",
        "session_timeout_ms": None,
    }
    return {
        "address": name,
        "myid": IDS[name],
        "client_port": 2181,
        "quorum_port": 2888,
        "election_port": 3888,
        "data_dir": "/data",
        "data_log_dir": "/data",
        "session_limits": [4000, 40000],
        "running": True,
        "serving": serving("observer"),
        "accepted_epoch": 1,
        "logs_transactions": True,
        "adopted": True,
        "joined": {"observing": observing, "route": copy.deepcopy(ROUTE)},
        "settings": {},
        "drift": [],
        "restart": {"seconds": 2.0, "nodes": 1000},
        "fenced": False,
        "cleaned": False,
        "attempt": None,
        "writers": [],
        "agents": [],
    }


class Reports:
    """A cluster that is ready for phase 3, for a test to spoil."""

    def __init__(self):
        self.dests = {name: dest(name) for name in IDS}
        self.broker = {
            "id": 1,
            "config": "/k",
            "connect": ROUTE["dest_connect"],
            "connect_is_overridden": False,
            "journalled_connect": None,
            "interrupted": False,
            "cluster_id": "c",
            "session_timeout_ms": 18000,
            "agents": [],
        }
        self.source = {
            "voters": [server(1, "s1")],
            "ids": [1],
            "version": "0",
            "hosts": ["s1"],
            "ports": [2181],
            "serving": {"s1:2181": serving("leader")},
            "zxid": ZXID,
            "sealed": False,
        }
        self.registered = {"1": [hex(ZXID - 100), ON_DEST]}
        self.kafka = {"cluster_id": "c", "in_kraft_migration": False, "unhealthy": []}
        self.sessions = {ON_DEST: {"address": "192.0.2.1", "timeout_ms": 18000}}
        self.choices = {}

    def situation(self):
        kafka = self.kafka | {"witness": {"brokers": self.registered, "controller_epoch": 1}}
        cluster = no_cluster_facts() | {"source": self.source, "kafka": kafka, "dest_sessions": self.sessions}
        cluster["dests_serving"] = {f"{name}:2181": each["serving"] for name, each in self.dests.items()}
        return Situation(Hosts(self.dests, {"b1": self.broker}, {}, {}, Choices.of(self.choices)), cluster)

    def refusal(self, goal="phase3"):
        return "\n".join(findings.lines(checks.refusals(self.situation(), goal)))


@pytest.fixture
def reports():
    return Reports()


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
        (lambda r: r.dests["d2"].update(serving=serving("observer", "3.9.3")), "3.9.3, which is not safe"),
        (lambda r: r.dests["d2"].update(serving=serving("observer", "3.7.2")), "older than the source's"),
        (lambda r: r.dests.pop("d3"), "It has 2 dest hosts"),
        (lambda r: r.source.update(version="200000003"), "d1, d2, d3: The source has been reconfigured"),
        (lambda r: r.source.update(sealed=True), "the cluster has already moved"),
        (lambda r: r.kafka.update(in_kraft_migration=True), "KRaft"),
        (lambda r: r.broker.update(cluster_id="other"), "b1: Its chroot or cluster id is another cluster's"),
        (lambda r: r.broker.update(connect_is_overridden=True), "--override"),
        (lambda r: r.registered.update({"9": ["0x1", ON_SOURCE]}), "broker 9: It is registered"),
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
    ],
    ids=["open", "ended after the brokers moved", "ended before", "a broker's old session"],
)
def test_which_writers_block(reports, seen, blocks):
    reports.dests["d1"]["writers"] = [seen]
    assert (ON_SOURCE in reports.refusal()) == blocks


@pytest.mark.parametrize("given", [ON_SOURCE, [ON_SOURCE], [int(ON_SOURCE, 16)], f"0x5,{ON_SOURCE.upper()}"])
def test_a_stopped_writer_may_be_named_as_yaml_or_the_command_line_gives_it(reports, given):
    reports.dests["d1"]["writers"] = [writer(closed=True)]
    reports.choices["stopped_writers"] = given
    assert reports.refusal() == ""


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
