import base64
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.properties import Properties

PIECES = [
    *"abtn=: \t\f\\\\\\\r\n\n#!é\x85\x0b",
    "\r\n",
    "\\\n",
    "\\u00e9",
    "\\u0020",
    "\\u",
    "\\ud83d\\ude00",
]
EDIT = {"a": "x \\ €", "b": None, "new key": ":1"}


def read_by_java(contents):
    program = Path(__file__).with_name("ReadProperties.java")
    lines = b"".join(base64.b64encode(content) + b"\n" for content in contents)
    output = subprocess.run(["java", program], input=lines, capture_output=True, check=True).stdout.decode()
    return [None if line == "refused" else dict(map(decoded, line.split())) for line in output.splitlines()]


def decoded(pair):
    return [bytes.fromhex(half).decode("utf-16-be", "replace") for half in pair.split(":")]


def read_by_us(content):
    try:
        return Properties.parse(content).values
    except MigrationError:
        return None


def without_empty_key(values):
    """Java's releases disagree on whether a last line that is only a backslash sets it."""
    return values and {key: value for key, value in values.items() if key}


@pytest.mark.skipif(not shutil.which("java"), reason="needs java")
def test_java_reads_random_files_and_our_edits_of_them_as_we_do():
    rng = random.Random(1)
    originals = ["".join(rng.choices(PIECES, k=rng.randrange(16))).encode("latin-1") for _ in range(10_000)]
    cases = [(content, read_by_us(content)) for content in originals]
    for content, values in cases[:]:
        if values is not None:
            wanted = {key: value for key, value in (values | EDIT).items() if value is not None}
            cases.append((bytes(Properties.parse(content).edited(EDIT)), wanted))
    by_java = read_by_java(content for content, _ in cases)
    differences = [
        (content, ours, theirs)
        for (content, ours), theirs in zip(cases, by_java, strict=True)
        if without_empty_key(ours) != without_empty_key(theirs)
    ]
    assert sorted(differences, key=lambda difference: len(difference[0]))[:5] == []
