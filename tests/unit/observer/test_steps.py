"""Which dests the steps of phases 1 and 3 work on, from made-up reports."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._observer import steps
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.steps import SITUATION
from unit.stand_ins import MadeUp, settings


def run_on(host, reports, notes, call=lambda *_, **__: {"changed": True}):
    """A fake run, whose calls reach no host."""
    notes[SITUATION] = reports.situation()
    shared = {"shared": notes.get, "shared_if_any": notes.get, "share": notes.__setitem__, "keep": lambda *_: None}
    return MadeUp(shared, host=host, settings=settings(), check_mode=False, call_zookeeper=call)


def taken_by(step, reports):
    return [host for host in reports.dests if step(run_on(host, reports, {}))]


def test_dests_that_do_not_serve_are_repaired_first(reports):
    reports.source["version"] = "200000003"
    reports.dests["d3"].update(serving=None)
    assert taken_by(steps.clear, reports) == ["d3"]
    assert taken_by(steps.reconfigure, reports) == ["d1", "d2"]


def test_a_dest_with_a_long_log_takes_a_new_snapshot_before_the_cutover(reports):
    reports.dests["d2"].update(replay_bytes=500 << 20)
    reports.dests["d3"].update(replay_bytes=20 << 20, snapshot_bytes=100 << 20)
    assert taken_by(steps.refresh, reports) == ["d2"]


def test_after_one_observer_has_failed_to_restart_no_other_is_stopped(reports):
    def fail(*_, **__):
        raise MigrationError("ZooKeeper exits when it is started.")

    reports.source["version"], notes = "200000003", {}
    with pytest.raises(MigrationError, match="exits"):
        steps.reconfigure(run_on("d1", reports, notes, fail))
    with pytest.raises(MigrationError, match="left alone, as d1"):
        steps.reconfigure(run_on("d2", reports, notes))
