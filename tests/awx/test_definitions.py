"""The definitions, through awxkit's own import, into a fake API that knows the fields of awx.awx's modules."""

import graphlib
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from awx.fake_api import ROOT, Api, serving
from awxkit.api.client import Connection
from awxkit.api.pages import ApiV2
from lab import software
from lab.places import CHECKOUT

PROGRAMS = Path(sys.executable).parent


def options_of(module):
    with zipfile.ZipFile(software.wheel("ansible==12.3.0")) as bundle:
        source = bundle.read(f"ansible_collections/awx/awx/plugins/modules/{module}.py").decode()
    return set(yaml.safe_load(re.search(r"DOCUMENTATION = '''(.*?)'''", source, re.DOTALL)[1])["options"])


@pytest.fixture(scope="module")
def api(definitions):
    modules = ("job_template", "workflow_job_template", "workflow_job_template_node")
    api = Api({f"{module}s": options_of(module) for module in modules})
    api.create("organizations", name="Default")
    api.create("credential_types", name="Machine", kind="ssh")
    api.create("execution_environments", name="e")
    for kind, name in (("projects", "p"), ("inventories", "i"), ("credentials", "c")):
        api.create(kind, name=name, organization=1, credential_type=1)
    with serving(api) as address:
        client = ApiV2(Connection(address), endpoint=ROOT).get()
        client.import_assets(definitions)
    assert not getattr(client, "_has_error", False)
    return api


def edges(api, *kinds):
    nodes = api.objects["workflow_job_template_nodes"]
    return {
        node["identifier"]: {
            nodes[edge["id"] - 1]["identifier"] for kind in kinds for edge in api.posted[f"{node['url']}{kind}_nodes/"]
        }
        for node in nodes
    }


def test_no_field_is_dropped_and_no_reference_is_null(api, definitions):
    [workflow] = definitions["workflow_job_templates"]
    given = definitions | {"workflow_job_template_nodes": workflow["related"]["workflow_nodes"]}
    for kind, assets in given.items():
        for asset, stored in zip(assets, api.objects[kind], strict=True):
            assert [name for name in asset.keys() - {"natural_key", "related"} if stored.get(name) is None] == []
    assert all(api.posted[f"{each['url']}credentials/"] == [{"id": 1}] for each in api.objects["job_templates"])


def test_each_risky_step_follows_an_approval_alone(api):
    following = edges(api, "success", "failure", "always")
    graphlib.TopologicalSorter(following).prepare()
    assert set(following) - set().union(*following.values()) == {"preflight"}
    nodes = {node["identifier"]: node for node in api.objects["workflow_job_template_nodes"]}
    for step in ("phase2", "phase3", "cleanup"):
        [before] = [name for name in following if step in following[name]]
        assert api.posted[f"{nodes[before]['url']}create_approval_template/"]
        assert edges(api, "success")[before] == following[before]


def test_every_failure_leads_to_the_job_that_fails(api):
    assert set().union(*edges(api, "failure").values()) == {"status"}
    assert edges(api, "always")["status"] == {"stopped"}
    assert edges(api, "success", "failure", "always")["stopped"] == set()


def test_the_surveys_keep_awxs_rules_and_name_real_variables(api):
    specs = (yaml.safe_load(path.read_text())["argument_specs"] for path in CHECKOUT.glob("roles/*/meta/argument*"))
    types = {name: option["type"] for spec in specs for name, option in spec["variables"]["options"].items()}
    surveys = [posts[0] for path, posts in api.posted.items() if path.endswith("survey_spec/") and posts]
    assert len(surveys) == 11
    for survey in surveys:
        assert survey.keys() == {"name", "description", "spec"}
        assert len({question["variable"] for question in survey["spec"]}) == len(survey["spec"]) > 0
        for question in survey["spec"]:
            kind = {"list": "text", "int": "integer", "bool": "multiplechoice"}[types[question["variable"]]]
            limits = {"choices"} if kind == "multiplechoice" else {"min", "max"}
            assert question.keys() == {"type", "question_name", "variable", "required", *limits}
            assert (question["type"], question["required"]) == (kind, False)


def test_there_is_a_template_for_each_tag(api):
    listing = subprocess.check_output(
        [PROGRAMS / "ansible-playbook", "migrate.yml", "--list-tags"], cwd=CHECKOUT, text=True
    )
    tags = set(re.findall(r"\w+", " ".join(re.findall(r"TASK TAGS: (.*)", listing)))) - {"always", "never"}
    assert {each["job_tags"] for each in api.objects["job_templates"] if each["playbook"] == "migrate.yml"} == tags


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    definition = CHECKOUT / "awx/execution-environment.yml"
    subprocess.run([PROGRAMS / "ansible-builder", "create", "--file", definition, "--context", tmp_path], check=True)
    assert "kazoo" in (tmp_path / "_build/requirements.txt").read_text()
