"""The user's variables, as the one argument spec reads them."""

import pytest
from ansible.errors import AnsibleActionFail
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._run.request import host_problems
from ansible_collections.kafka_ops.zk_migration.plugins.plugin_utils import _variables
from unit.stand_ins import settings


def test_texts_from_the_command_line_or_a_survey_mean_what_yaml_would():
    typed = settings(seal=False, roll_soak=5, excused_brokers=[1, "b2"], cleanup_paths=["/a b", "/c"])
    texts = settings(seal="no", roll_soak="5", excused_brokers="1 b2,", cleanup_paths="/a b, /c", roll_max_brokers="")
    assert {**vars(texts), "_values": None} == {**vars(typed), "_values": None}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"seal": "flase"}, "zk_migration_seal is 'flase'. Make it true or false."),
        ({"roll_soak": "5m"}, "zk_migration_roll_soak is '5m'. Make it a number."),
        ({"roll_settings": "a=hunter2"}, "zk_migration_roll_settings must be a dictionary, such as {key: value}."),
    ],
)
def test_a_value_of_the_wrong_type_is_named(given, message):
    with pytest.raises(AnsibleActionFail) as refusal:
        settings(**given)
    assert str(refusal.value) == message


@pytest.mark.parametrize(("in_inventory", "is_refused"), [({}, False), ({"zk_migration_dest_group": "new"}, True)])
def test_a_plays_group_may_be_set_anywhere_but_in_the_inventory(in_inventory, is_refused):
    variables = {"zk_migration_dest_group": "new", "inventory_hostname": "a", "hostvars": {"a": in_inventory}}
    assert ["with -e" in each for each in _variables.name_problems(variables, ())] == [True] * is_refused
    assert list(_variables.name_problems(variables, ["zk_migration_dest_group"])) == []


def test_a_host_in_both_ensembles_is_refused():
    [problem] = host_problems(settings(), {"zk_dest": ["a"], "kafka_brokers": ["b"], "zk_source": ["a"]}, ["a", "b"])
    assert problem.startswith("a cannot be in both")
