"""Where a broker's other settings lead, from made-up reports."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import ConnectString, Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.plans import for_roll

AUTHORIZER = "authorizer.zookeeper.url"


def given(reports, key, connect, address):
    reports.broker["other_settings"] = {key: (ConnectString.parse(connect), [Endpoint.parse(address)])}
    return reports


@pytest.mark.parametrize(
    ("connect", "address", "is_refused"),
    [
        ("another-name:2181/kafka", "192.0.2.11:2181", True),
        ("s1:2181/kafka/plugin", "192.0.2.11:2181", True),
        ("localhost:2181/kafka", "127.0.0.1:2181", True),
        ("s1:2181/kafka2", "192.0.2.11:2181", False),
        ("s1:2181", "192.0.2.11:2181", False),
        ("s1:9092/kafka", "192.0.2.11:9092", False),
        ("elsewhere:2181/kafka", "192.0.2.99:2181", False),
    ],
)
def test_only_a_setting_that_leads_to_kafkas_znodes_on_the_source_is_refused(reports, connect, address, is_refused):
    assert ("b1: Its a.plugin points at" in given(reports, "a.plugin", connect, address).refusal()) == is_refused


def test_the_authorizer_moves_with_its_own_chroot(reports):
    given(reports, AUTHORIZER, "s1:2181/kafka/acls", "192.0.2.11:2181")
    roll = for_roll(reports.situation(), "phase2")
    assert (roll.hosts, roll.settings["b1"][AUTHORIZER]) == (["b1"], "d1:2181,d2:2181,d3:2181/kafka/acls")


def test_an_authorizer_whose_acls_are_outside_kafkas_znodes_stays(reports):
    reports.broker["started_with"][AUTHORIZER] = "s1/acls"
    roll = for_roll(given(reports, AUTHORIZER, "s1:2181/acls", "192.0.2.11:2181").situation(), "phase2")
    assert (roll.hosts, list(roll.settings["b1"])) == ([], ["zookeeper.connect"])


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_broker_whose_authorizer_has_moved_only_in_its_file_has_not_moved(reports, is_deleted):
    if not is_deleted:
        given(reports, AUTHORIZER, "d1:2181,d2:2181,d3:2181/kafka", "192.0.2.1:2181")
    reports.broker["started_with"][AUTHORIZER] = "s1:2181/kafka"
    assert "b1: It started with a config that named the source" in reports.refusal()


@pytest.mark.parametrize(
    ("edits", "wanted"),
    [
        ([], "s1:2181/kafka"),
        ([("localhost/kafka", "d1/kafka")], "localhost/kafka"),
        ([("d1/kafka", "d1,d2/kafka"), ("localhost/kafka", "d1/kafka"), ("s9/kafka", "d1/kafka")], "localhost/kafka"),
        ([("long-gone/kafka", "s1/kafka")], "s1:2181/kafka"),
    ],
)
def test_a_rollback_gives_a_broker_what_it_had_or_else_the_sources_members(reports, edits, wanted):
    for dest in reports.dests.values():
        dest["joined"]["topology"]["source_connect"] = "localhost:2181/kafka"
    reports.broker["edits"] = [("zookeeper.connect", old, new) for old, new in reversed(edits)]
    roll = for_roll(reports.situation(), "rollback")
    assert (roll.settings["b1"], roll.zookeeper) == ({"zookeeper.connect": wanted}, "s1:2181/kafka")


def test_the_source_is_sought_from_the_asking_host_when_most_brokers_say_localhost(reports):
    for dest in reports.dests.values():
        dest["joined"]["topology"]["source_connect"] = "localhost:2181/kafka"
    reports.broker["connect"] = "s1:2181/kafka"
    assert str(reports.situation().hosts.way_to_source) == "localhost:2181,s1:2181/kafka"
