"""The collection as it is shipped, under the ecosystem's own checks."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from lab.places import CHECKOUT

NAME = "kafka_ops.zk_migration"
# The others download what they need from hosts of their own.
OFFLINE_SANITY = "action-plugin-docs compile empty-init ignores line-endings no-assert no-smart-quotes shebang symlinks"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shipped")
    collection = directory / "ansible_collections" / NAME.replace(".", "/")
    run(directory, "ansible-galaxy", "collection", "build", CHECKOUT)
    run(directory, "ansible-galaxy", "collection", "install", "--offline", "-p", directory, *directory.glob("*.tar.gz"))
    return collection


def run(directory, *command):
    root = next((each.parent for each in directory.parents if each.name == "ansible_collections"), directory)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "ANSIBLE_COLLECTIONS_PATH": str(root), "PYTHONPATH": ""}
    done = subprocess.run(command, cwd=directory, env=environment, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_holds_the_collection_and_nothing_else(installed):
    top = "CHANGELOG.md FILES.json LICENSE MANIFEST.json README.md docs meta playbooks plugins requirements.txt roles"
    assert sorted(path.name for path in installed.iterdir()) == top.split()
    assert not list(installed.rglob("__pycache__"))


def test_the_sanity_checks_that_run_offline(installed):
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    tests = (f"--test={name}" for name in OFFLINE_SANITY.split())
    run(installed, "ansible-test", "sanity", "--local", "--python", python, *tests)


def test_antsibull_docs_finds_nothing(installed):
    run(installed, "antsibull-docs", "lint-collection-docs", "--plugin-docs", "--validate-collection-refs=self", ".")


def test_every_module_and_variable_is_documented_with_examples_that_ansible_accepts(installed, tmp_path):
    modules = [f"{NAME}.{path.stem}" for path in installed.glob("plugins/modules/*.py")]
    of_modules = json.loads(run(installed, "ansible-doc", "--json", *modules))
    [common] = json.loads(run(installed, "ansible-doc", "--json", "--type", "role", f"{NAME}.common")).values()
    plays = yaml.safe_load(common["entry_points"]["variables"]["examples"])
    for module in modules:
        tasks, options = yaml.safe_load(of_modules[module]["examples"]), of_modules[module]["doc"]["options"]
        required = {name for name, option in options.items() if option.get("required")}
        assert all(required <= set(task[module] or ()) <= set(options) for task in tasks if module in task), module
        plays.append({"hosts": "all", "tasks": tasks})
    (tmp_path / "examples.yml").write_text(json.dumps(plays))
    run(installed, "ansible-playbook", "--syntax-check", tmp_path / "examples.yml")


def test_the_action_group_has_every_module(installed):
    group = yaml.safe_load((installed / "meta/runtime.yml").read_text())["action_groups"]["all"]
    assert group == sorted(path.stem for path in installed.glob("plugins/modules/*.py"))
