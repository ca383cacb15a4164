"""The gate: a dest that is behind, writes that come too late, and a load that could starve it."""

import shutil
import signal

import pytest
import scenario
from lab import in_parallel
from lab.holds import Hold
from lab.places import CHECKOUT
from sabotage import cut_off_from, reject


def cut_over_with_two_dests_behind(lab, **options):
    """T2: one dest acknowledges writes that the other two never get, and is the last to start."""
    fresh, *behind = lab.dests
    blocks, start = [Hold(dest, "block") for dest in lab.dests], Hold(fresh, "start")
    in_parallel(Hold.set, blocks)
    start.set()
    run = lab.start_playbook("--tags", "phase3", **options)
    in_parallel(Hold.wait, blocks)
    run.signal_group(signal.SIGKILL)
    in_parallel(lambda dest: reject(dest, *cut_off_from(lab.sources)), behind)
    lab.client.put_znodes(fresh, {"/kafka/acknowledged": "yes"})
    in_parallel(Hold.release, blocks)
    start.wait()
    in_parallel(lambda dest: reject(dest, *cut_off_from(lab.sources), verb="-D"), behind)
    form = scenario.wait_until_kafka_is_served(lab)
    start.release()
    run.result()
    return form


@pytest.mark.short
def test_a_dest_that_is_behind_undoes_the_cutover(lab, record_property):
    assert cut_over_with_two_dests_behind(lab) == "observers"
    assert "did not reach the mark" in scenario.succeed(lab, "status")

    scenario.succeed(lab, "phase3")

    scenario.assert_migrated(lab)
    assert lab.client.znode(lab.dests[1], "/kafka/acknowledged")["data"] == "yes"
    record_property("longest gap", round(scenario.assert_no_harm(lab).dest.longest_gap, 1))


def test_without_the_gate_that_case_loses_a_write(lab, tmp_path):
    """The matrix can fail: a scratch copy whose guards skip the gate."""
    for name in ("collections", "meta", "playbooks", "plugins", "roles"):
        shutil.copytree(CHECKOUT / name, tmp_path / name, symlinks=True)
    for name in ("galaxy.yml", "migrate.yml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    guard = tmp_path / "plugins/module_utils/_cutover/guard.py"
    gate = "self._dest.store.last_zxid() >= self._mesh.mark()"
    assert gate in guard.read_text()
    guard.write_text(guard.read_text().replace(gate, "True"))

    assert cut_over_with_two_dests_behind(lab, cwd=tmp_path) == "voters"

    assert lab.client.znode(lab.dests[1], "/kafka/acknowledged") is None


def test_a_stragglers_write_is_carried_over_or_reported(lab):
    """One write through the source in each state on the way to the promotion."""
    dest = lab.dests[0]
    lab.client.put_znodes(dest, {"/kafka/changed-late": "old", "/kafka/deleted-late": ""})
    holds = {"ARMED": "block", "DRAINED": "sever", "COMMIT": "start", "PROMOTED": "admit"}
    for point in holds.values():
        Hold(dest, point).set()
    run = lab.start_playbook("--tags", "phase3")
    for state, point in holds.items():
        Hold(dest, point).wait()
        lab.client.put_znodes(lab.sources[0], {f"/kafka/straggler-{state}": ""})
        Hold(dest, point).release()
    assert run.result().rc == 0, run.output
    lab.client.python(
        """
        with session(args[0]) as client:
            client.set("/kafka/changed-late", b"new")
            result = client.delete("/kafka/deleted-late")
        """,
        lab.sources[0].address,
    )

    reported = scenario.refuse(lab, "verify")

    for path in (f"/kafka/straggler-{state}" for state in holds):
        assert lab.client.znode(dest, path) or f"{path} was created" in reported
    assert "/kafka/straggler-PROMOTED was created" in reported
    assert "/kafka/changed-late was changed" in reported
    assert "/kafka/deleted-late was deleted" in reported
    assert "brokers/ids" not in reported
    scenario.succeed(lab, "verify", "-e", "zk_migration_accept_late_writes=true")
    scenario.assert_no_harm(lab)


def test_the_gate_passes_under_heavy_writes(standing_lab, record_property):
    lab = standing_lab
    scenario.start_moved(lab)
    lab.load.start(tenant_rate=1200)
    lab.load.start_dest_writer(rate=210)
    scenario.let_the_load_show(lab)

    output = scenario.succeed(lab, "phase3")

    report = scenario.assert_no_harm(lab)
    assert "attempt 1: promoted" in output
    scenario.assert_migrated(lab)
    assert report.tenant.rate >= 1000
    times = sorted(when for writes in report.dest.writes.values() for when, _ in writes)
    record_property("tenant writes a second", round(report.tenant.rate))
    record_property("subtree writes a second", round(len(times) / (times[-1] - times[0] - report.dest.longest_gap)))
    record_property("longest gap", round(report.dest.longest_gap, 1))


def test_a_long_log_is_not_replayed_in_the_window(lab):
    write = "with session(args[0]) as client: result = [client.set('/tenant', b'x' * 10**6).version for _ in range(12)]"
    lab.client.python(write, lab.sources[0].address)
    before = lab.client.registrations(lab.dests[0])

    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3")

    for dest in lab.dests:
        replayed = "cat /var/lib/zk_migration/dest/before-cutover/version-2/log.* | tr -d '\\0' | wc -c"
        assert int(dest.run(replayed).stdout) < 10**6
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)
