"""A broker's own steps, with a fake process that has the command line of Kafka's JVM."""

import contextlib
import threading
import time

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.install import Install
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.layouts import KAFKA, Overrides
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import StillWaiting, poll
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._kafka.broker import Broker
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll import restart
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.edit import Change
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.report import BrokerReport, started_with
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.restart import Restart
from unit.stand_ins import FastClock, settings

ORIGINAL = b"# ours\r\nbroker.id=7\r\nzookeeper.connect = old1:2181,\\\r\n  old2:2181/kafka\r\nlog.dirs=/none"
TO_DEST = Change({"zookeeper.connect": "new1:2181/kafka"})
BACK = Change({"zookeeper.connect": "old2:2181,old1:2181/kafka"}, revert=True)
FAKE_KAFKA = 'until [ -e "$1.exit" ]; do sleep 0.01; done; rm "$1.exit"'


@pytest.fixture
def discover(tmp_path):
    config = tmp_path / "server.properties"
    config.write_bytes(ORIGINAL)
    (tmp_path / "java").symlink_to("/bin/sh")

    def with_commands(**commands):
        # A stop that found no process must not end the next one.
        start = f"rm -f {config}.exit; {tmp_path}/java -c '{FAKE_KAFKA}' kafka.Kafka {config} &"
        usual = Overrides(str(tmp_path), str(config), None, start, f"touch {config}.exit")
        return Install.discover(KAFKA, usual._replace(**commands))

    install = with_commands()
    install.start(10)
    assert poll(install.process, 10)
    yield with_commands
    crash(install)


@pytest.fixture
def install(discover):
    return discover()


def restarting(install, change=None, **limits):
    return Restart(install, change or Change({}), settings(**limits), FastClock())


def crash(install):
    if process := install.process():
        process.kill()
        assert poll(lambda: not process.is_alive(), 10)


def start(install):
    for _ in range(50):
        with contextlib.suppress(StillWaiting):
            return restarting(install).start()
    pytest.fail("the old process never exited")


def restart_with(install, change):
    restarting(install, change).stop()
    assert restart.is_interrupted(install.journal)
    assert start(install)
    assert not restart.is_interrupted(install.journal)


def last_word(install):
    return install.journal.last("edited", "reverted")


def test_a_restart_edits_and_a_revert_restores_every_byte(install):
    old = install.process()
    restart_with(install, TO_DEST)
    assert install.process() not in (None, old)
    assert last_word(install)["settings"] == TO_DEST.settings
    assert last_word(install)["previous"] == {"zookeeper.connect": "old1:2181,old2:2181/kafka"}
    report = BrokerReport(restarting(install, TO_DEST))
    assert (report.needs_edit, report.is_stale, report.is_ours) == (False, False, True)
    restart_with(install, BACK)
    assert install.config.read_bytes() == ORIGINAL
    assert last_word(install)["event"] == "reverted"


def test_a_revert_keeps_the_edits_of_others_and_skips_our_own_detours(install):
    restart_with(install, TO_DEST)
    restart_with(install, Change({"zookeeper.connect": "new1:2181,new2:2181/kafka"}))
    install.config.write_bytes(install.config.read_bytes() + b"\r\ntheirs=1\r\n")
    restart_with(install, BACK)
    assert b"= old1:2181,old2:2181/kafka\r\n" in install.config.read_bytes()
    assert b"theirs=1" in install.config.read_bytes()


def test_a_revert_with_no_journal_applies_the_settings(install):
    install.config.write_text("broker.id=7\nzookeeper.connect=new1:2181/kafka\n")
    restart_with(install, BACK)
    assert install.config.read_text() == "broker.id=7\nzookeeper.connect=old2:2181,old1:2181/kafka\n"


@pytest.mark.parametrize("key", ["ssl.key.password", "confluent.license", "a.vendors.timeout.ms"])
def test_a_secret_stays_out_of_the_journal_and_can_still_be_reverted(install, key):
    restart_with(install, Change({key: "hunter2"}))
    assert b"hunter2" in install.config.read_bytes()
    assert "hunter2" not in install.journal.path.read_text()
    restart_with(install, Change({key: "unused"}, revert=True))
    assert install.config.read_bytes() == ORIGINAL


def test_a_failed_start_gets_the_config_from_before_an_interruption(install):
    restarting(install, TO_DEST).stop()
    assert poll(lambda: not install.process(), 10)
    restart_with(install, TO_DEST)
    assert not restarting(install).watch()
    crash(install)
    assert restarting(install).watch()
    assert install.process()
    assert install.config.read_bytes() == ORIGINAL
    assert last_word(install)["event"] == "reverted"
    crash(install)
    with pytest.raises(MigrationError, match="exited with that too"):
        restarting(install).watch()


def test_after_a_failed_revert_the_edit_stands(install):
    restart_with(install, TO_DEST)
    restart_with(install, BACK)
    crash(install)
    restarting(install).watch()
    assert b"new1" in install.config.read_bytes()
    assert (last_word(install)["event"], last_word(install)["settings"]) == ("edited", TO_DEST.settings)


def test_a_failed_stop_leaves_all_as_it_was(discover):
    install = discover(stop_command="echo no pid file; false")
    old = install.process()
    with pytest.raises(MigrationError, match=r"^The stop command failed with status 1\. Run it by hand"):
        restarting(install, TO_DEST).stop()
    assert (install.config.read_bytes(), install.process()) == (ORIGINAL, old)
    assert not restart.is_interrupted(install.journal)


def test_a_slow_shutdown_is_waited_for_and_never_killed(discover):
    install = discover(stop_command="true")
    old = install.process()
    restarting(install, TO_DEST).stop()
    assert not restarting(install).stops_promptly()
    with pytest.raises(StillWaiting):
        restarting(install).start()
    with pytest.raises(MigrationError, match="was not killed"):
        restarting(install, roll_stop_timeout=0).start()
    assert old.is_alive()


@pytest.mark.parametrize(("timeout_ms", "pause"), [(None, 22), ("6000", 22), ("40000", 44)])
def test_with_no_word_from_zookeeper_a_start_outwaits_the_session(install, timeout_ms, pause):
    assert not restarting(install).revive()
    restarting(install, Change({"zookeeper.session.timeout.ms": timeout_ms})).stop()
    assert poll(lambda: not install.process(), 10)
    rescue = restarting(install)
    assert rescue.revive()
    assert install.process()
    assert rescue.clock.sleeps == [pause]


def test_an_edit_left_to_others_is_checked(install):
    with pytest.raises(MigrationError, match=r"still lacks the wanted value of zookeeper\.connect"):
        restarting(install, Change(TO_DEST.settings, by_others=True)).stop()
    assert install.process()


def test_a_new_chroot_or_id_is_a_problem(install):
    problems = BrokerReport(restarting(install, Change({"zookeeper.connect": "new1:2181", "broker.id": "8"}))).problems
    assert ["broker.id" in problems[0], "chroot" in problems[1]] == [True, True]


def test_a_setting_that_later_runs_could_not_read_is_a_problem(install):
    [problem] = BrokerReport(
        restarting(install, Change({"min.insync.replicas": "${env:MIN}", "a.password": "${env:P}"}))
    ).problems
    assert "could not read min.insync.replicas from a config provider" in problem


def test_a_process_is_known_by_what_it_read_whatever_touches_its_file_later(install):
    def read():
        return started_with(Broker(install), install.journal)

    assert read() == {"zookeeper.connect": "old1:2181,old2:2181/kafka"}
    time.sleep(0.1)
    install.config.write_bytes(ORIGINAL)
    assert read() is None

    restart_with(install, TO_DEST)
    time.sleep(0.1)
    install.config.write_bytes(ORIGINAL)
    assert read() == TO_DEST.settings

    # As the first release journalled it.
    install.journal.record("started", process=restart.identity(install.process()), failure=None)
    assert read() == TO_DEST.settings


def test_edits_by_others_may_not_drop_the_chroot_whatever_they_are_for(install):
    change = Change({}, by_others=True)
    restarting(install, change).prepare()
    install.config.write_bytes(ORIGINAL.replace(b"/kafka", b""))
    with pytest.raises(MigrationError, match="changed the chroot"):
        restarting(install, change).stop()
    assert install.config.read_bytes() == ORIGINAL


def test_a_broker_that_exits_after_its_stop_command_gave_up_is_started_again(discover):
    install = discover(stop_command="sleep 1.2; exit 1")
    restarting(install, TO_DEST).stop()
    with pytest.raises(MigrationError, match="status 1"):
        start(install)
    old = install.process()
    threading.Timer(0.3, old.kill).start()

    assert restarting(install).revive()

    assert install.process() not in (None, old)
    assert install.config.read_bytes() == ORIGINAL


def test_an_open_restart_does_not_undo_what_the_user_edits_after_its_failure(discover):
    install, change = discover(stop_command="sleep 1.2; exit 1"), Change({}, by_others=True)
    restarting(install, change).stop()
    with pytest.raises(MigrationError, match="status 1"):
        start(install)
    install.config.write_bytes(ORIGINAL + b"\r\ntheirs=1")

    restarting(install, change).prepare()
    restarting(install).revive()

    assert install.config.read_bytes().endswith(b"theirs=1")
