"""Made-up reports of a cluster that is ready for phase 3."""

import copy

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.facts import no_cluster_facts
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey import checks, findings
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.hosts import Choices, Hosts
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.survey.situation import Situation

ZXID = 0x100000500
IDS = {"d1": 41, "d2": 42, "d3": 43}
ROUTE = {"source_connect": "s1:2181/kafka", "dest_connect": "d1:2181,d2:2181,d3:2181/kafka", "dest_ids": IDS}
ON_DEST, ON_SOURCE = "0x2900000000000001", "0x100000000000001"


def server(number, host):
    return {"id": number, "host": host, "quorum_port": 2888, "election_port": 3888}


def serving(mode, version="3.8.6"):
    return {"mode": mode, "version": version, "zxid": ZXID, "nodes": 1000, "clients": 1, "largest_write": 0}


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
        "in_use": None,
        "starts_on_boot": True,
        "outdated": [],
        "joined": {"observing": observing, "route": copy.deepcopy(ROUTE)},
        "settings": {},
        "drift": [],
        "restart": {"seconds": 2.0, "nodes": 1000},
        "fenced": False,
        "cleaned": False,
        "attempt": None,
        "replay_bytes": 0,
        "snapshot_bytes": 100000,
        "fitness": None,
        "logs": {"read": [], "writers": [], "written_via_dest": [], "problem": None},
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
            "addresses": [],
            "other_settings": {},
            "overridden": [],
            "started_with": {"zookeeper.connect": ROUTE["dest_connect"]},
            "edits": [],
            "min_isr": 2,
            "connections": [],
            "journalled_connect": None,
            "interrupted": False,
            "cluster_id": "c",
            "session_timeout_ms": 18000,
            "uses_tls": False,
            "agents": [],
        }
        self.source = {
            "voters": [server(1, "s1")],
            "groups": {},
            "ids": [1],
            "endpoints": ["s1:2181"],
            "addresses": ["192.0.2.11:2181"],
            "version": "0",
            "hosts": ["s1"],
            "ports": [2181],
            "serving": {"s1:2181": serving("leader")},
            "zxid": ZXID,
            "sealed": False,
        }
        self.registered = {"1": [hex(ZXID - 100), ON_DEST]}
        self.kafka = {
            "cluster_id": "c",
            "in_kraft_migration": False,
            "unhealthy": [],
            "unrollable": [],
            "unread_writes": {},
        }
        self.sessions = {ON_DEST: {"address": "192.0.2.1", "timeout_ms": 18000}}
        self.source_sessions = {}
        self.choices = {}
        self.source_hosts = {}

    def situation(self):
        kafka = self.kafka | {"witness": {"brokers": self.registered, "controller_epoch": 1}}
        cluster = no_cluster_facts() | {"source": self.source, "kafka": kafka, "dest_sessions": self.sessions}
        cluster["source_sessions"] = self.source_sessions
        cluster["dests_serving"] = {f"{name}:2181": each["serving"] for name, each in self.dests.items()}
        hosts = Hosts(self.dests, {"b1": self.broker}, {}, {}, Choices.of(self.choices), sources=self.source_hosts)
        return Situation(hosts, cluster)

    def refusal(self, goal="phase3"):
        return "\n".join(findings.lines(checks.refusals(self.situation(), goal)))
