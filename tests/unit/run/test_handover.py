"""What travels between the controller and a host."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import ConnectString, Endpoint
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.commands import Command
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import Stopwatch
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._roll.restart import Restart
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._run.handover import decode, encode
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._run.settings import Settings
from unit.stand_ins import settings


@pytest.mark.parametrize(
    "value",
    [
        {0x8100000000000001: {"address": "a", "ports": {1, 2}}, Endpoint("h", 1): (None, 1.5, [True])},
        ConnectString.parse("a,b:2/kafka"),
        Stopwatch(),
        {"dict": ["set"], "_core.endpoints:Endpoint": "{{ 7 * 7 }}"},
    ],
    ids=["ids and endpoints as keys", "nested named tuples", "a dataclass", "text that looks like a tag"],
)
def test_a_value_arrives_as_what_it_was(value):
    assert repr(decode(encode(value))) == repr(value)


def test_only_the_controller_may_name_a_function():
    assert decode(encode(Restart.stop), is_from_controller=True) is Restart.stop
    for named in (Restart.stop, Command, Settings):
        with pytest.raises(MigrationError, match="no data"):
            decode(encode(named))


def test_settings_travel_without_anything_that_may_hold_a_password():
    secrets = ("tls_key_password", "sasl_password", "digest", "dest_start_command", "broker_stop_command")
    text = encode(settings(**dict.fromkeys(secrets, "hunter2"), roll_settings={"a": "hunter2"}, roll_soak=7))
    assert "hunter2" not in text
    assert decode(text).roll_soak == 7


def test_a_class_of_facts_arrives_as_a_class_and_its_facts_as_facts():
    assert decode(encode(Settings), is_from_controller=True) is Settings
    assert type(decode(encode(settings()), is_from_controller=True)) is Settings
