"""When a stopped broker may start, as the monitor and as its own host see it, on a fake cluster."""

from contextlib import nullcontext
from dataclasses import replace

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._client.session import Forbidden, Unavailable
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops import roll_departure
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops.roll_departure import is_seen_from_here
from unit.roll.fake_kafka import FakeKafka, placement
from unit.roll.fake_roll import PATIENT, FakeRoll, report, request

PAIR = ["b2", "b5"]


@pytest.fixture
def kafka():
    return FakeKafka(set(range(1, 7)), placement(6, 60))


@pytest.fixture
def roll(kafka, tmp_path, monkeypatch):
    roll = FakeRoll(kafka, request(*map(report, kafka.live), max_parallel=2), tmp_path)
    monkeypatch.setattr(roll_departure, "connect", lambda *_: nullcontext(roll.metadata.session))
    return roll


@pytest.fixture
def departures(roll):
    return roll.batch(1).clear()["clearance"]["departures"]


def test_the_old_registration_must_go(roll, departures):
    assert not is_seen_from_here(departures["b2"])
    with pytest.raises(StillWaiting, match="b2, b5 to shut down"):
        roll.batch(1).gone(PAIR)
    with pytest.raises(MigrationError, match="was not killed"):
        roll.batch(1, replace(PATIENT, stop_timeout=0)).gone(PAIR)


def test_a_broker_does_not_wait_for_the_rest_of_its_batch(kafka, roll, departures):
    kafka.stop(5)
    assert is_seen_from_here(departures["b5"])
    assert roll.batch(1).gone(PAIR) == {"outcome": "stopping", "departures": {"b2": departures["b2"]}}


@pytest.mark.usefixtures("departures")
def test_a_long_shutdown_is_not_counted_against_the_controller(roll):
    with pytest.raises(StillWaiting, match="to shut down") as waiting:
        roll.batch(1, advanced_at=0).gone(PAIR)
    assert waiting.value.resume["advanced_at"] > 0


def test_after_an_unclean_stop_the_controller_must_notice(kafka, roll, departures):
    kafka.live.discard(2)
    assert not is_seen_from_here(departures["b2"])
    with pytest.raises(StillWaiting, match="the controller to take b2 out of the ISRs"):
        roll.batch(1).gone(["b2"])
    kafka.stop(2)
    assert roll.batch(1).gone(["b2"])["departures"] == {}


def test_one_that_a_supervisor_has_started_again_has_left(kafka, roll, departures):
    kafka.live.discard(2)
    roll.metadata.session.sync()
    kafka.live.add(2)
    assert is_seen_from_here(departures["b2"])


def test_the_last_live_member_of_its_isrs_stays_in_them(kafka, departures):
    kafka.live.clear()
    assert is_seen_from_here(departures["b2"])


def test_a_broker_that_was_down_has_nothing_to_wait_for(kafka, roll):
    kafka.stop(4)
    assert roll.batch(0).clear()["clearance"]["departures"] == {}


def test_another_clusters_word_counts_for_nothing(kafka, departures):
    kafka.stop(2)
    assert not is_seen_from_here({**departures["b2"], "cluster_id": "another"})


@pytest.mark.parametrize("error", [Unavailable, Forbidden])
def test_a_host_that_gets_no_answer_leaves_it_to_the_monitor(kafka, departures, monkeypatch, error):
    def refuse(*_):
        raise error("No.")

    kafka.stop(2)
    monkeypatch.setattr(roll_departure, "connect", refuse)
    assert not is_seen_from_here(departures["b2"])
