"""The collection as users get it, run from outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import scenario
from lab import Spec
from lab.places import CHECKOUT


def galaxy(*arguments):
    program = Path(sys.executable).with_name("ansible-galaxy")
    clean = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    subprocess.run([program, "collection", *arguments], check=True, cwd="/", env=clean, stdin=subprocess.DEVNULL)


def tarball(directory):
    galaxy("build", CHECKOUT, "--output-path", directory)
    return next(directory.glob("*.tar.gz"))


def git_url(_):
    return f"git+file://{CHECKOUT}"


@pytest.mark.parametrize(
    ("origin", "spec"),
    [(tarball, Spec(iptables="legacy", chroot="")), (git_url, Spec(dests=5, chroot="/teams/a/kafka"))],
    ids=["tarball, legacy iptables, no chroot", "git, five dests, nested chroot"],
)
def test_it_migrates(lab, tmp_path, origin, spec):
    galaxy("install", origin(tmp_path), "--collections-path", tmp_path / "installed")
    lab.reset(spec)
    lab.load.start()
    installed = {
        "playbook": "kafka_ops.zk_migration.migrate",
        "inventory": lab.inventory_without_source,
        "cwd": tmp_path,
        "env": {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed"), "PYTHONPATH": ""},
    }

    output = scenario.succeed(lab, "phase1,phase2,phase3,verify", **installed)

    assert str(tmp_path / "installed") in output
    scenario.assert_migrated(lab)
    scenario.assert_fenced(lab)
    scenario.assert_no_harm(lab)
