"""The docs say what the code takes."""

import importlib
import re
from pathlib import Path

import pytest
import yaml
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.layouts import Overrides
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._run.settings import Settings
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.access import Access

CHECKOUT = Path(__file__).parents[2]
MODULES = [
    importlib.import_module(f"ansible_collections.kafka_ops.zk_migration.plugins.modules.{path.stem}")
    for path in sorted(CHECKOUT.glob("plugins/modules/*.py"))
]


def shape(options):
    return {
        name: (
            *(option.get(key) for key in ("type", "elements", "default")),
            list(option.get("choices", ())),
            option.get("required", False),
            shape(option.get("options") or option.get("suboptions") or {}),
        )
        for name, option in options.items()
    }


@pytest.mark.parametrize("module", [m for m in MODULES if hasattr(m, "ARGUMENT_SPEC")], ids=lambda m: m.__name__[51:])
def test_a_module_documents_its_options(module):
    documentation = yaml.safe_load(module.DOCUMENTATION)
    options = documentation.get("options", {})
    assert shape(options) == shape(module.ARGUMENT_SPEC)


def test_the_variables_that_are_used_declared_and_documented_are_the_same():
    def named_in(*patterns):
        texts = (path.read_text() for pattern in patterns for path in CHECKOUT.glob(pattern))
        return {name for text in texts for name in re.findall(r"\bzk_migration_[a-z_]*[a-z]\b", text)}

    declared = named_in("roles/*/meta/argument_specs.yml")
    read = {
        *Settings.__annotations__,
        *re.findall(r"\w+", (CHECKOUT / "plugins/plugin_utils/_credentials.py").read_text()),
    }
    read |= {f"{role}_{name}" for role in ("dest", "broker") for name in Overrides._fields}
    read |= {*Access.__dataclass_fields__, "excused_brokers", "excused_topics", "roll_settings"}
    assert {name.removeprefix("zk_migration_") for name in declared} <= read
    assert named_in("roles/*/tasks/*.yml", "roles/*/vars/*.yml", "playbooks/*.yml") <= declared
    assert named_in("docs/*.md") == declared
    assert named_in("plugins/**/*.py") <= declared
