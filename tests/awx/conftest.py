import json
import subprocess
import sys

import pytest
from lab.places import CHECKOUT


@pytest.fixture(scope="session")
def definitions():
    names = ["--project", "p", "--inventory", "i", "--credential", "c", "--execution-environment", "e", "--name", "m"]
    return json.loads(subprocess.check_output([sys.executable, CHECKOUT / "awx/definitions.py", *names]))
