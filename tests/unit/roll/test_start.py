"""When a stopped broker may start, and how it is watched, as its own host sees a fake cluster."""

from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting, Stopwatch
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll import start
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import Forbidden, Unavailable
from unit.kafka.fake_kafka import FakeKafka, placement
from unit.roll.fake_roll import FakeRoll, report, request
from unit.stand_ins import settings


@pytest.fixture
def kafka():
    return FakeKafka(set(range(1, 7)), placement(6, 60))


@pytest.fixture
def roll(kafka, tmp_path, monkeypatch):
    roll = FakeRoll(kafka, request(*map(report, kafka.live), max_parallel=2), tmp_path)

    @contextmanager
    def fake_zookeeper(*_):
        roll.metadata.session.sync()
        yield roll.metadata

    monkeypatch.setattr(start, "metadata_at", fake_zookeeper)
    return roll


@pytest.fixture
def cleared(roll):
    return roll.clear(1)


@pytest.fixture
def restart(roll):
    """Of a broker whose process has just exited."""
    stopping, starts = {"time": roll.clock.now}, []
    return SimpleNamespace(
        settings=settings(),
        clock=roll.clock,
        stage=lambda: stopping,
        expiry_seconds=lambda: 22,
        await_exit=lambda _: None,
        watch=lambda: False,
        starts=starts,
        start=lambda: starts.append(roll.clock.now - stopping["time"]),
    )


@pytest.fixture(params=[Unavailable, Forbidden])
def no_answer(request, cleared, monkeypatch):
    def refuse(*_):
        raise request.param("No.")

    monkeypatch.setattr(start, "metadata_at", refuse)


def awaited(broker):
    return start.ask(broker, start.until_gone, 0)


def test_the_old_registration_must_go(restart, cleared):
    with pytest.raises(StillWaiting, match="b2 to shut down"):
        start.start_once_gone(restart, cleared["b2"], Stopwatch())
    assert restart.starts == []


def test_a_broker_does_not_wait_for_the_rest_of_its_batch(kafka, cleared):
    kafka.stop(5)
    assert [awaited(each) for each in cleared.values()] == ["b2 to shut down", ""]


def test_after_an_unclean_stop_the_controller_must_notice(kafka, cleared):
    kafka.live.discard(2)
    assert awaited(cleared["b2"]) == "the controller to take b2 out of the ISRs"
    kafka.stop(2)
    assert awaited(cleared["b2"]) == ""


def test_a_long_shutdown_is_not_counted_against_the_controller(kafka, restart, cleared):
    kafka.live.discard(2)
    restart.clock.now += 1900
    with pytest.raises(StillWaiting, match="the controller"):
        start.start_once_gone(restart, cleared["b2"], Stopwatch())
    restart.clock.now += 1800
    with pytest.raises(MigrationError, match="zk_migration_roll_stall_timeout"):
        start.start_once_gone(restart, cleared["b2"], Stopwatch())


def test_one_that_a_supervisor_has_started_again_has_left(kafka, roll, cleared):
    kafka.live.discard(2)
    roll.metadata.session.sync()
    kafka.live.add(2)
    assert awaited(cleared["b2"]) == ""


def test_the_last_live_member_of_its_isrs_stays_in_them(kafka, cleared):
    kafka.live.clear()
    assert awaited(cleared["b2"]) == ""


def test_a_broker_that_was_down_has_nothing_to_wait_for(kafka, roll):
    kafka.stop(4)
    assert roll.clear(0)["b4"].epoch is None


def test_another_clusters_word_counts_for_nothing(kafka, cleared):
    kafka.stop(2)
    assert awaited(replace(cleared["b2"], cluster_id="another")) is None


@pytest.mark.usefixtures("no_answer")
def test_a_host_that_gets_no_answer_outwaits_the_session_and_leaves_the_rest_to_the_probe(restart, cleared):
    unanswered = Stopwatch()
    with pytest.raises(StillWaiting, match="its session to expire"):
        start.start_once_gone(restart, cleared["b2"], unanswered)
    start.start_once_gone(restart, cleared["b2"], unanswered)
    assert [seconds >= 22 for seconds in restart.starts] == [True]
    assert not start.await_registration(restart, cleared["b2"], Stopwatch())


def test_a_slow_starter_is_waited_for_and_in_the_end_given_up(kafka, restart, cleared):
    kafka.stop(2)
    with pytest.raises(StillWaiting, match="b2 to register") as waiting:
        start.await_registration(restart, cleared["b2"], Stopwatch())
    restart.clock.now += 1801
    with pytest.raises(MigrationError, match="left running"):
        start.await_registration(restart, cleared["b2"], waiting.value.progress)
    kafka.live.add(2)
    assert start.await_registration(restart, cleared["b2"], Stopwatch())
