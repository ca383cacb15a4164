"""ZooKeeper's own log reader, as the yardstick for ours."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.records import (
    TYPE_NAMES,
    Transaction,
)

MAIN_CLASS = "org.apache.zookeeper.server.persistence.TxnLogToolkit"

_LINE = re.compile(r"session 0x([0-9a-f]+) cxid 0x[0-9a-f]+ zxid 0x([0-9a-f]+) (unknown -?\d+|\w+)")
# Versions spell some types differently, and give only the number of others.
_OUR_NAMES = {spelling: name for code, name in TYPE_NAMES.items() for spelling in (name.lower(), f"unknown {code}")}

Summary = tuple[int, int, str]


def toolkit_command(jars: Path, log: Path) -> list[str]:
    return ["java", "-cp", f"{jars}/*", MAIN_CLASS, "--dump", str(log)]


def run_toolkit(jars: Path, log: Path) -> str:
    return subprocess.run(toolkit_command(jars, log), capture_output=True, check=True).stdout.decode(errors="replace")


def parse_toolkit(output: str) -> list[Summary]:
    """The zxid, session and type of each transaction in the toolkit's output."""
    return [
        (int(zxid, 16), int(session, 16), _OUR_NAMES.get(name.lower(), name))
        for session, zxid, name in _LINE.findall(output)
    ]


def summarize(transactions: Iterable[Transaction]) -> list[Summary]:
    """Our reader's transactions, in the form that parse_toolkit gives."""
    return [(each.zxid, each.session, each.type) for each in transactions]
