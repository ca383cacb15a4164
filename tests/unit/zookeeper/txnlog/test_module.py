import json
import subprocess
import sys

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.modules import zk_txnlog_tail
from unit.zookeeper.txnlog.synthetic import filler, write_log, write_snapshot


@pytest.fixture
def run(tmp_path):
    def run_module(**options):
        """In a process of its own: in one that has loaded Ansible's controller, warnings go to the screen."""
        arguments = json.dumps({"ANSIBLE_MODULE_ARGS": {"data_dir": str(tmp_path), **options}})
        command, environment = [sys.executable, "-m", zk_txnlog_tail.__name__], {"PYTHONPATH": ":".join(sys.path)}
        return json.loads(
            subprocess.run(
                command, input=arguments, env=environment, capture_output=True, text=True, check=False
            ).stdout
        )

    return run_module


@pytest.mark.parametrize("check_mode", [False, True])
def test_the_result(run, tmp_path, check_mode):
    write_log(tmp_path, 1, filler(1, 26, "/kafka/a") + filler(27, 31))
    result = run(count=1, subtree="/kafka/", _ansible_check_mode=check_mode)
    assert (result["changed"], result["last_zxid"]) == (False, "0x1f")
    assert result["transactions"] == [
        {"zxid": "0x1a", "session": "0x100000000000001", "type": "setData", "paths": ["/kafka/a"]}
    ]


def test_a_forgotten_log_directory_draws_a_warning(run, tmp_path):
    write_snapshot(tmp_path, 5)
    write_log(tmp_path / "logs", 1, filler(1, 15))
    assert len(run(data_log_dir=str(tmp_path / "logs"))["transactions"]) == 10
    result = run()
    assert (result["last_zxid"], result["transactions"]) == ("0x5", [])
    assert "set data_log_dir" in str(result["warnings"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": -1}, "count must be from 0 to 100000"),
        ({"count": 100_001}, "count must be from 0 to 100000"),
        ({"subtree": "kafka"}, "absolute path"),
        ({"subtree": ""}, "absolute path"),
        ({"subtree": "/kafka//a"}, "absolute path"),
        ({"data_dir": "/nonexistent"}, "no directory /nonexistent/version-2. Set data_dir"),
        ({"data_log_dir": "/nonexistent"}, "no directory /nonexistent/version-2. Set data_log_dir"),
    ],
)
def test_bad_options_are_explained(run, tmp_path, options, message):
    write_log(tmp_path, 1, filler(1, 1))
    result = run(**options)
    assert result["failed"]
    assert message in result["msg"]
