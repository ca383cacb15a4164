import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest import zoo_cfg

ANYWHERE = zoo_cfg.ClientPorts(Endpoint("0.0.0.0", 2181), None)
SOURCE = {"id": 1, "host": "source", "quorum_port": 2888, "election_port": 3888}
DEST = {"id": 21, "host": "dest", "quorum_port": 2889, "election_port": 3889}


def observing(own, client=ANYWHERE, **wanted):
    usual = {
        "server": DEST,
        "source_servers": [SOURCE],
        "source_groups": {},
        "source_version": "0",
        "session_timeout_ms": None,
    }
    return zoo_cfg.observer_settings(own, client, usual | wanted)


def test_the_observer_form_replaces_the_membership_and_keeps_the_rest():
    own = {"server.9": "old:1:2", "weight.9": "1", "dynamicConfigFile": "/x", "initLimit": "30"}
    assert observing(own) == {
        "server.9": None,
        "weight.9": None,
        "dynamicConfigFile": None,
        "server.1": "source:2888:3888:participant",
        "server.21": "dest:2889:3889:observer",
        "peerType": "observer",
        "standaloneEnabled": "false",
        "syncEnabled": "true",
        "reconfigEnabled": "false",
        "fastleader.maxNotificationInterval": "500",
        "4lw.commands.whitelist": "srvr,cons",
        "syncLimit": "5",
        "clientPort": "2181",
        "autopurge.purgeInterval": "1",
        "jute.maxbuffer.extrasize": "268435456",
    }


def test_the_config_version_is_the_sources_and_never_the_users():
    assert observing({"version": "ff"}, source_version="100000000")["version"] == "100000000"
    assert observing({"version": "ff"})["version"] is None


@pytest.mark.parametrize(
    ("own", "written"), [("ruok, mntr", "ruok,mntr,cons"), ("srvr cons", "srvr cons,cons"), ("*", None), ("cons", None)]
)
def test_cons_is_allowed(own, written):
    assert observing({zoo_cfg.WHITELIST: own}).get(zoo_cfg.WHITELIST) == written


def test_a_client_address_from_a_server_line_survives():
    settings = observing({}, zoo_cfg.ClientPorts(Endpoint("10.0.0.1", 2182), Endpoint("0.0.0.0", 2281)))
    assert (settings["clientPortAddress"], settings["clientPort"]) == ("10.0.0.1", "2182")
    assert settings["secureClientPort"] == "2281"


def test_the_users_own_purging_and_larger_buffer_stay():
    own = {"autopurge.purgeInterval": "0", "jute.maxbuffer.extrasize": str(1 << 30)}
    assert observing(own).keys().isdisjoint(own)


@pytest.mark.parametrize(
    ("own", "limits"),
    [
        ({}, ("18000", "60000")),
        ({"tickTime": "500", "maxSessionTimeout": "-1"}, ("18000", "18000")),
        ({"minSessionTimeout": "20000", "maxSessionTimeout": "30000"}, ("20000", "30000")),
    ],
)
def test_sessions_are_lengthened_and_never_shortened(own, limits):
    settings = observing(own, session_timeout_ms=18000)
    assert (settings["minSessionTimeout"], settings["maxSessionTimeout"]) == limits


def test_the_voter_form_leaves_nothing_of_the_source():
    settings = zoo_cfg.participant_settings(observing({}, source_version="1f"), ANYWHERE, [DEST])
    membership = {key: value for key, value in settings.items() if zoo_cfg.is_membership(key)}
    assert membership == {
        "server.1": None,
        "peerType": None,
        "version": None,
        "server.21": "dest:2889:3889:participant",
    }


def test_drift_is_a_change_to_our_keys_or_to_the_membership():
    written = {"same": "1", "changed": "1", "removed": "1", "restored": None, "absent": None}
    actual = {"same": "1", "changed": "2", "restored": "1", "server.5": "x:1:2", "theirs": "1"}
    assert zoo_cfg.drift(written, actual) == ["changed", "removed", "restored", "server.5"]


@pytest.mark.parametrize(("upgrading", "written"), [("false", "false"), ("true", None)])
def test_local_sessions_are_turned_off_where_no_broker_could_register(upgrading, written):
    own = {"localSessionsEnabled": "true", "localSessionsUpgradingEnabled": upgrading}
    assert zoo_cfg.participant_settings(own, ANYWHERE, [DEST]).get("localSessionsEnabled") == written
    assert observing(own)["localSessionsEnabled"] == "false"
