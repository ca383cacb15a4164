import os
import subprocess

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._run import run_id as _run_id


def test_a_playbook_that_is_killed_and_never_reaped_has_died():
    with subprocess.Popen(["sleep", "60"]) as playbook:
        run = _run_id.of_this_run(["phase2"]).replace(f"process {os.getppid()} ", f"process {playbook.pid} ")
        assert not _run_id.has_died_here(run)
        playbook.kill()
        os.waitid(os.P_PID, playbook.pid, os.WEXITED | os.WNOWAIT)
        assert _run_id.has_died_here(run)
