"""What a stopped broker's host waits for, on a fake cluster."""

import time
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._client.session import Unavailable
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._model.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops import roll_departure
from unit.roll.fake_kafka import FakeKafka, placement
from unit.roll.fake_roll import FakeRoll, report, request

CANARY = 4


@pytest.fixture
def kafka():
    return FakeKafka(set(range(1, 7)), placement(6, 60))


@pytest.fixture
def roll(kafka, tmp_path):
    reports = [report(broker, zookeeper=f"zk{broker}:2181/kafka") for broker in kafka.live]
    return FakeRoll(kafka, request(*reports, max_parallel=2), tmp_path)


@pytest.fixture
def wait(roll, monkeypatch):
    departure = roll.batch(0).clear()["clearance"]["departures"]["b4"]
    monkeypatch.setattr(roll_departure, "connect", lambda _: nullcontext(roll.metadata.session))

    def as_the_canary(*, is_running=False, **resume):
        roll_departure.wait(departure, SimpleNamespace(process=lambda: is_running), 600, resume)

    return as_the_canary


def register_anew(kafka, roll):
    kafka.live.discard(CANARY)
    roll.metadata.session.sync()
    kafka.live.add(CANARY)


def test_the_broker_may_ask_the_rolls_servers_or_its_own(roll):
    departures = roll.batch(0).clear()["clearance"]["departures"]
    assert departures["b4"]["zookeeper"] == "localhost:2181,zk4:2181/kafka"


def test_a_broker_that_was_down_has_nothing_to_wait_for(kafka, roll):
    kafka.stop(CANARY)
    assert roll.batch(0).clear()["clearance"]["departures"] == {}


@pytest.mark.parametrize("is_running", [False, True])
def test_the_old_registration_must_go(wait, is_running):
    with pytest.raises(StillWaiting, match="the registration of broker 4 to go"):
        wait(is_running=is_running)


def test_a_newer_registration_must_go_too_unless_a_newer_process_holds_it(kafka, roll, wait):
    register_anew(kafka, roll)
    with pytest.raises(StillWaiting, match="registration"):
        wait()
    wait(is_running=True)


def test_after_an_unclean_stop_the_controller_must_notice(kafka, wait):
    kafka.live.discard(CANARY)
    with pytest.raises(StillWaiting, match="the controller to take broker 4 out of the ISRs"):
        wait()
    kafka.stop(CANARY)
    wait()


def test_the_last_member_of_its_isrs_is_not_waited_for(kafka, wait):
    kafka.live.clear()
    wait()


def test_the_wait_outlasts_a_silent_zookeeper_up_to_its_limit(wait, monkeypatch):
    def refuse(_):
        raise Unavailable("ZooKeeper gave no session.")

    monkeypatch.setattr(roll_departure, "connect", refuse)
    since = time.time() - 590
    with pytest.raises(StillWaiting, match="no session") as waiting:
        wait(since=since)
    assert waiting.value.resume == {"since": since}
    with pytest.raises(MigrationError, match="zk_migration_roll_stop_timeout passed"):
        wait(since=since - 11)
