"""Made-up reports of a cluster that is ready for phase 3."""

import copy

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import checks, findings
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.hosts import Hosts
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.situation import Situation
from unit.stand_ins import MadeUp, settings

ZXID = 0x100000500
IDS = {"d1": 41, "d2": 42, "d3": 43}
S1 = Endpoint("s1", 2181)
TOPOLOGY = {
    "source_connect": "s1:2181/kafka",
    "source_endpoints": ["s1:2181"],
    "dest_connect": "d1:2181,d2:2181,d3:2181/kafka",
    "dest_ids": IDS,
}
ON_DEST, ON_SOURCE = 0x2900000000000001, 0x100000000000001


def server(number, host):
    return {"id": number, "host": host, "quorum_port": 2888, "election_port": 3888}


def serving(mode, version="3.8.6"):
    return {"mode": mode, "version": version, "zxid": ZXID, "nodes": 1000, "clients": 1, "largest_write": 0}


def dest(name):
    observing = {
        "server": server(IDS[name], name),
        "source_servers": [server(1, "s1")],
        "source_groups": {},
        "source_version": "0",
        "session_timeout_ms": None,
    }
    return {
        "address": name,
        "myid": IDS[name],
        "endpoint": Endpoint(name, 2181),
        "quorum_port": 2888,
        "election_port": 3888,
        "session_limits": [4000, 40000],
        "running": True,
        "serving": serving("observer"),
        "accepted_epoch": 1,
        "logs_transactions": True,
        "is_backed_up": True,
        "in_use": None,
        "starts_on_boot": True,
        "outdated": [],
        "joined": {"observing": observing, "topology": copy.deepcopy(TOPOLOGY)},
        "settings": {},
        "drift": [],
        "timed_restart": {"seconds": 2.0, "nodes": 1000},
        "fenced": False,
        "cleaned": False,
        "keeps_fence": False,
        "rehearsal": None,
        "attempt": None,
        "replay_bytes": 0,
        "write_ages": [],
        "snapshot_bytes": 100000,
        "fitness": None,
        "logs": MadeUp(read=[], writers=[], written_via_dest=[], problem=None),
        "agents": [],
    }


class Reports:
    """A cluster that is ready for phase 3, for a test to spoil."""

    def __init__(self):
        self.dests = {name: dest(name) for name in IDS}
        self.broker = {
            "id": 1,
            "connect": TOPOLOGY["dest_connect"],
            "addresses": [],
            "other_settings": {},
            "overridden": [],
            "started_with": {"zookeeper.connect": TOPOLOGY["dest_connect"]},
            "edits": [],
            "min_isr": 2,
            "connections": [],
            "journalled_connect": None,
            "has_edit_tasks": False,
            "is_interrupted": False,
            "started_at": 1,
            "cluster_id": "c",
            "session_timeout_ms": 18000,
            "uses_tls": False,
            "agents": [],
        }
        self.source = {
            "voters": [server(1, "s1")],
            "groups": {},
            "ids": [1],
            "endpoints": [S1],
            "addresses": [Endpoint("192.0.2.11", 2181)],
            "version": "0",
            "hosts": ["s1"],
            "ports": [2181],
            "serving": {S1: serving("leader")},
            "zxid": ZXID,
            "sealed": False,
        }
        self.registered = {"1": [ZXID - 100, ON_DEST]}
        self.kafka = {
            "cluster_id": "c",
            "in_kraft_migration": False,
            "unhealthy": [],
            "unrollable": [],
            "unread_writes": {},
        }
        self.sessions = {ON_DEST: {"address": "192.0.2.1", "timeout_ms": 18000}}
        self.source_sessions = {}
        self.variables = {}
        self.source_hosts = {}

    def situation(self):
        dests = {
            name: MadeUp(each, mode=each["serving"] and each["serving"]["mode"]) for name, each in self.dests.items()
        }
        cluster = MadeUp(
            dict.fromkeys(("kafka_problem", "data_bytes")),
            source=self.source and MadeUp(self.source),
            source_problem=None if self.source else "None of them serves.",
            is_source_down=not self.source,
            kafka=self.kafka and MadeUp(self.kafka, registrations={"brokers": self.registered, "controller_epoch": 1}),
            dests_serving={each.endpoint: each.serving for each in dests.values()},
            dest_sessions=self.sessions,
            source_sessions=self.source_sessions,
            access_problems=[],
            lead_to_dest=[],
        )
        hosts = Hosts(dests, {"b1": MadeUp(self.broker)}, {}, {}, settings(**self.variables), sources=self.source_hosts)
        return Situation(hosts, cluster)

    def refusal(self, goal="phase3"):
        return "\n".join(findings.lines(checks.refusals(self.situation(), goal)))
