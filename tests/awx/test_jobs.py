"""Each template's playbook, tags and variables through ansible-runner, as AWX would run them, against the lab."""

import os
import sys
from pathlib import Path

import ansible_runner
import scenario
from lab import Lab, Spec
from lab.holds import Hold
from lab.places import CHECKOUT

# Every question gets an answer, in the form in which AWX passes it on.
ANSWERS = {"text": "", "integer": 3, "multiplechoice": "false"}
SPECIAL = {
    "zk_migration_roll_soak": 0,
    "zk_migration_excused_topics": "old-1, old-2",
    "zk_migration_cleanup_paths": "/tenant",
}


class Workflow:
    """Hands each job's artifacts on to the next, as extra variables."""

    def __init__(self, lab, definitions, directory):
        self._lab, self._directory = lab, directory
        self.unused = {each["name"].removeprefix("m: "): each for each in definitions["job_templates"]}
        self._templates = dict(self.unused)
        self.artifacts = {}

    def launch(self, name, is_cancelled=lambda: False, **answers):
        template = self._templates[name]
        self.unused.pop(name, None)
        questions = (template["related"]["survey_spec"] or {"spec": ()})["spec"]
        given = {each["variable"]: SPECIAL.get(each["variable"], ANSWERS[each["type"]]) for each in questions}
        job = ansible_runner.run(
            private_data_dir=str(self._directory),
            project_dir=str(CHECKOUT),
            playbook=template["playbook"],
            tags=template.get("job_tags"),
            forks=template["forks"],
            cmdline="--become" if template["become_enabled"] else None,
            inventory=str(self._lab.inventory),
            extravars=self.artifacts | given | answers,
            envvars={"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
            settings={"pexpect_timeout": 0.1},
            cancel_callback=is_cancelled,
            suppress_env_files=True,
            quiet=True,
        )
        self.events = list(job.events)
        self.output = "\n".join(event["stdout"] for event in self.events)
        for event in self.events:
            self.artifacts |= event.get("event_data", {}).get("artifact_data", {})
        return job.status

    def succeed(self, *names, **answers):
        for name in names:
            assert self.launch(name, **answers) == "successful", self.output
        return self.artifacts["kafka_zk_migration"]


def test_every_template_runs_and_a_cancel_in_the_window_harms_nothing(definitions, tmp_path):
    lab = Lab.attach()
    lab.reset(Spec())
    lab.load.start()
    awx = Workflow(lab, definitions, tmp_path)

    assert awx.succeed("preflight", "phase1")["next"] == "phase2"
    assert awx.succeed("rollback")["rollback"].startswith("not needed")
    assert awx.succeed("phase1", "phase2")["brokers"] == {"on_source": 0, "on_dest": 3}
    assert any("in flight" in event["stdout"] for event in awx.events if event["event"] == "verbose")

    lab.load.start_dest_writer(rate=30)
    scenario.let_the_load_show(lab)
    before = lab.client.registrations(lab.dests[0])
    hold = Hold(lab.dests[0], "start")
    hold.set()
    assert awx.launch("phase3", hold.is_reached) == "canceled"
    hold.release()
    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    assert awx.launch("status", zk_migration_fail_if_unhealthy="true") == "failed"
    assert "Its stale copy is not sealed" in awx.output
    assert not awx.succeed("status")["healthy"]
    assert awx.launch("stopped") == "failed"

    assert awx.succeed("phase3", "verify")["next"] == "cleanup"
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)
    assert awx.succeed("cleanup")["next"] is None
    awx.succeed("report", zk_migration_report_path=str(tmp_path / "report"))
    assert awx.artifacts["kafka_zk_migration_report"]["proof"]["holds"]
    assert awx.artifacts["kafka_zk_migration_report_html"] == (tmp_path / "report.html").read_text()
    assert awx.unused == {}
