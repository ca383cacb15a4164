"""The properties that we read off a process are those that a real JVM reports."""

import os
import re
import subprocess

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest import setup
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import processes
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import poll
from lab.software import zookeeper_jars
from servers.standalone import MAIN_CLASS

NAMES = "abcdefg"


def test_flags_count_wherever_they_are_given(tmp_path):
    (tmp_path / "flags").write_text('# -Dour.g=comment\n-Dour.c=file -Dour.d="in a file" # -Dour.d=no\n')
    environment = {
        "JAVA_TOOL_OPTIONS": "-Dour.a='a tool' -Dour.b=tool -Dour.c=tool",
        "JDK_JAVA_OPTIONS": "-Dour.b=launcher -Dour.e=launcher",
        "_JAVA_OPTIONS": "-Dour.f=last -Xmx64m",
    }
    # The server waits for ever to read its config from this pipe.
    os.mkfifo(config := tmp_path / "zoo.cfg")
    flags = ["-XshowSettings:properties", "-Xmx32m", "-Dour.c=line", "@flags", "-Dour.e=line", "-Dour.f=line"]
    command = ["java", *flags, "-cp", f"{zookeeper_jars('3.9.6')}/*", MAIN_CLASS, config]
    output = tmp_path / "output"
    with (
        output.open("w") as sink,
        subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment, stdout=sink, stderr=sink) as jvm,
    ):
        try:
            assert poll(lambda: "user.name = " in output.read_text(), 60)
            [process] = processes.running(str(config))
            ours = {name: value for name in NAMES if (value := process.system_property(f"our.{name}"))}
            heap = setup.heap_bytes(process)
        finally:
            jvm.kill()
    assert ours == dict(re.findall(r"^ +our\.(\w) = (.*)", output.read_text(), re.MULTILINE))
    assert ours == {"a": "a tool", "b": "launcher", "c": "file", "d": "in a file", "e": "line", "f": "last"}
    assert heap == 64 << 20


def test_a_fake_java_8_takes_no_launcher_options(tmp_path):
    environment = {"JDK_JAVA_OPTIONS": "-Da=launcher", "JAVA_TOOL_OPTIONS": "-Da=tool"}
    with subprocess.Popen(["/bin/sh", "-c", "read _", tmp_path], stdin=subprocess.PIPE, env=environment):
        [process] = poll(lambda: list(processes.running(str(tmp_path))), 10)
        assert process.system_property("a") == "tool"
