"""Checking the user's variables, and a module's options, by the argument spec that documents them."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Collection, Iterator, Mapping

from ansible.errors import AnsibleActionFail, AnsibleUndefinedVariable
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.yaml import yaml_load

from ..module_utils._run.request import suggestion
from ..module_utils._run.settings import PREFIX, Settings

_SPEC_FILE = Path(__file__).parents[2] / "roles" / "common" / "meta" / "argument_specs.yml"
SPEC: dict[str, Any] = yaml_load(_SPEC_FILE.read_text("utf-8"))["argument_specs"]["variables"]["options"]
_GROUPS_OF_PLAYS = ("zk_migration_dest_group", "zk_migration_broker_group")


def settings(variables: Mapping[str, Any], template: Callable[[Any], Any] = lambda value: value) -> Settings:
    """From a task's own variables, which have those of every place in which Ansible lets a user set one."""
    given = {}
    for name in filter(variables.__contains__, SPEC):
        try:
            given[name] = _as_meant(name, template(variables[name]))
        except AnsibleUndefinedVariable:
            # It may be set for all hosts, from something that only those that use it have.
            if not (users := _hosts_that_use(name, variables, template)) or variables["inventory_hostname"] in users:
                raise
    # An unanswered question of a survey in AWX comes as an empty text.
    values = validated(SPEC, {name: value for name, value in given.items() if value not in ("", None)})
    ansible_host = str(template(variables.get("ansible_host", "")))
    return Settings({"ansible_host": ansible_host, **{name[len(PREFIX) :]: value for name, value in values.items()}})


def name_problems(variables: Mapping[str, Any], extra: Collection[str]) -> Iterator[str]:
    for name in sorted({name for name in variables if name.startswith(PREFIX)} - set(SPEC)):
        yield f"There is no variable {name}.{suggestion(name, SPEC)} docs/variables.md lists them."
    for name in (name for name in _GROUPS_OF_PLAYS if name in variables and name not in extra):
        usual = SPEC[name]["default"]
        if variables["hostvars"][variables["inventory_hostname"]].get(name, usual) != usual:
            yield f"Give {name} with -e: a play picks its hosts before it reads the inventory's variables."


def validated(spec: Mapping[str, Any], given: Mapping[str, Any], **rules: Any) -> dict[str, Any]:
    result = ArgumentSpecValidator(spec, **rules).validate(given)
    values: dict[str, Any] = result.validated_parameters
    mistyped = [problem for name, value in given.items() if (problem := _type_problem(name, spec, value, values))]
    if problems := mistyped or result.error_messages:
        raise AnsibleActionFail(" ".join(problems))
    return values


def _hosts_that_use(name: str, variables: Mapping[str, Any], template: Callable[[Any], Any]) -> list[str]:
    dests, brokers = (
        variables["groups"].get(template(variables.get(v, SPEC[v]["default"])), []) for v in _GROUPS_OF_PLAYS
    )
    return list({"dest": dests, "broker": brokers, "roll": brokers}.get(name.split("_")[2], dests + brokers))


def _type_problem(name: str, spec: Mapping[str, Any], given: object, values: Mapping[str, Any]) -> str | None:
    """In plainer words than Ansible's, and with no value that could be a password."""
    kind = None if given is None else spec.get(name, {}).get("type")
    if kind == "dict" and not isinstance(given, dict):
        return f"{name} must be a dictionary, such as {{key: value}}."
    if kind in ("bool", "int") and not isinstance(values[name], int):
        return f"{name} is {str(given)!r}. Make it {'a number' if kind == 'int' else 'true or false'}."
    return None


def _as_meant(name: str, value: Any) -> Any:
    """A list may come as `-e name="a, b"` gives it."""
    if SPEC[name]["type"] == "list" and isinstance(value, str):
        return list(filter(None, map(str.strip, value.split(","))))
    return value
