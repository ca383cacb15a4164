"""The layout that docs/code.md shows is the one that the code has."""

import ast
import inspect
import re
from pathlib import Path

import pytest
import yaml
from ansible_collections.kafka_ops.zk_migration.plugins.action.migration_step import STEPS

CHECKOUT = Path(__file__).parents[2]
LIBRARY = CHECKOUT / "plugins/module_utils"
# From the top of the table: each folder with its pure files, and its others.
ROWS = re.findall(r"^\| `(_\w+)` \|[^|]*\|([^|]*)\|([^|]*)\|$", (CHECKOUT / "docs/code.md").read_text(), re.MULTILINE)
FOLDERS = [folder for folder, *_ in ROWS]
PURE = {f"{folder}/{name}" for folder, pure, _ in ROWS for name in re.findall(r"`(\w+)`", pure)}
DOING_IO = {"fcntl", "kazoo", "mmap", "os", "pathlib", "shutil", "socket", "ssl", "subprocess", "tempfile", "threading"}
YAML = [*CHECKOUT.glob("roles/*/tasks/*.yml"), *CHECKOUT.glob("playbooks/*.yml")]


def imports(path, statements):
    """Ours as folder/file, and others by their top name."""
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            targets = [base / alias.name for alias in node.names] if base.is_dir() else [base]
            yield from (str(target.relative_to(LIBRARY)) for target in targets)


def test_the_table_lists_every_file():
    listed = {f"{folder}/{name}" for folder, *cells in ROWS for name in re.findall(r"`(\w+)/?`", "".join(cells))}
    assert listed == {f"{path.parent.name}/{path.stem}" for path in LIBRARY.glob("_*/[a-z]*")}


def test_a_folder_imports_only_from_those_below_it():
    for path in LIBRARY.glob("_*/**/*.py"):
        allowed = FOLDERS[FOLDERS.index(path.relative_to(LIBRARY).parts[0]) :]
        ours = {name.partition("/")[0] for name in imports(path, ast.walk(ast.parse(path.read_text()))) if "/" in name}
        assert ours <= set(allowed), path


@pytest.mark.parametrize("name", sorted(PURE))
def test_a_pure_file_loads_nothing_that_does_io(name):
    path = LIBRARY / f"{name}.py"
    loaded = set(imports(path, ast.parse(path.read_text()).body))
    assert {each for each in loaded if "/" in each} <= PURE
    assert loaded.isdisjoint(DOING_IO)


def test_each_task_names_a_step_that_takes_its_arguments():
    calls = [yaml.safe_load(text) for path in YAML for text in re.findall(r"migration_step: (.*)", path.read_text())]
    assert len(calls) > 40
    for arguments in calls:
        feature, name = arguments.pop("call").split(".")
        inspect.signature(getattr(STEPS[feature], name)).bind("run", **arguments)


def test_no_task_file_includes_itself_and_jinja_only_looks_up():
    lookup = r"[\w.]+(\[\w+\])?( \| default\([\w'!{}]+\))*"
    for path in [*YAML, *CHECKOUT.glob("roles/*/vars/*.yml")]:
        text = path.read_text()
        assert f"_tasks: {path.name}" not in text
        expressions = re.findall(r"\{\{ (.*?) \}\}", text) + re.findall(r"when: (.*)", text)
        assert [each for each in expressions if not re.fullmatch(lookup, each)] == [], path
