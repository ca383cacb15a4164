"""The released code, for tests and benchmarks that run it beside today's."""

from pathlib import Path

from lab.machine import run
from lab.places import CHECKOUT, STATE

COMMIT = "18aa86c"


def checkout() -> Path:
    """A directory to run its playbook in. It goes with the lab."""
    directory = STATE / f"release-{COMMIT}"
    if not directory.exists():
        archive = directory.with_suffix(".tar")
        run("git", "-C", CHECKOUT, "archive", "--prefix", f"{directory.name}/", "--output", archive, COMMIT)
        run("tar", "--extract", "--file", archive, "--directory", STATE)
    return directory
