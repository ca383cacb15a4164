"""The log reader beside TxnLogToolkit, on the same file. It needs 6 GB of temporary space."""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.subtree import Subtree
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store
from bench.figures import seconds_of, timed
from lab.places import CHECKOUT
from lab.software import zookeeper_jars
from servers.toolkit import parse_toolkit, summarize, toolkit_command
from unit.zookeeper.txnlog.synthetic import DIGEST, LOG_HEADER, close_session, record, set_data, write_log

TRANSACTIONS = 2_500_000
PADDING = 64 << 20
TOOLKIT_VERSION = "3.9.6"
KAFKA, TENANT = Subtree.under("/kafka"), Subtree.under("/tenant")
BOTH_READS = f"""
import sys
from {Store.__module__} import Store, Subtree
Store(sys.argv[1]).tail(10)
Store(sys.argv[1]).tail(10, Subtree.under("/kafka"))
"""


def records() -> Iterator[bytes]:
    """One write to Kafka's subtree, then a busy tenant whose sessions come and go."""
    yield record(1, set_data("/kafka/controller_epoch", b"1"), digest=DIGEST)
    for zxid in range(2, TRANSACTIONS + 1):
        if zxid % 1000 == 500:
            yield record(zxid, close_session("/tenant/lock"), digest=DIGEST)
        else:
            yield record(zxid, set_data(f"/tenant/node-{zxid % 1000:04}", b"%0124d" % zxid), digest=DIGEST)


def grow_tenfold(log: Path) -> None:
    """Repeat the records. Their zxids then repeat too, which the reader does not look at."""
    size = log.stat().st_size - PADDING - len(LOG_HEADER)
    with log.open("r+b", buffering=0) as file:
        file.seek(len(LOG_HEADER) + size)
        for _ in range(9):
            for done in range(0, size, 1 << 20):
                file.write(os.pread(file.fileno(), min(1 << 20, size - done), len(LOG_HEADER) + done))
        file.truncate(file.tell() + PADDING)
        os.fsync(file.fileno())


def toolkit_tail(jars: Path, log: Path, store: Store) -> None:
    command = f"{shlex.join(toolkit_command(jars, log))} | tail -n 30"
    output = subprocess.run(command, shell=True, capture_output=True, text=True, check=True).stdout
    assert parse_toolkit(output)[-10:] == summarize(store.tail(10))


def ansible_tail(data_dir: str) -> None:
    ansible = Path(sys.executable).with_name("ansible")
    module = "kafka_ops.zk_migration.zk_txnlog_tail"
    command = [ansible, "localhost", "-m", module, "-a", f"data_dir={data_dir}"]
    result = subprocess.run(command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    assert hex(TRANSACTIONS) in result.stdout


def peak_private_mb(data_dir: str) -> float:
    """Of a whole interpreter that makes both reads, sampled every millisecond."""
    peak = 0
    with subprocess.Popen([sys.executable, "-c", BOTH_READS, data_dir]) as reader:
        while reader.poll() is None:
            if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{reader.pid}/status").read_text()):
                peak = max(peak, int(found[1]))
            time.sleep(0.001)
    assert reader.returncode == 0
    return peak / 1024


def compare_sizes(log: Path) -> dict[str, float]:
    """The two sizes take turns, so that other load on the machine falls on both alike."""
    larger = log.parents[1] / "tenfold" / "version-2" / log.name
    larger.parent.mkdir(parents=True)
    grow_tenfold(shutil.copyfile(log, larger))

    def once(path: Path) -> float:
        return seconds_of(lambda: Store(str(path.parent)).tail(10))

    plain, tenfold = zip(*((once(log), once(larger)) for _ in range(101)), strict=True)
    return {"tail_in_turn_s": statistics.median(plain), "tail_tenfold_s": statistics.median(tenfold)}


def measure(data_dir: str) -> dict[str, object]:
    jars = zookeeper_jars(TOOLKIT_VERSION)
    log = write_log(Path(data_dir), 1, records(), PADDING)
    polled = Store(data_dir)
    polled.sync()
    assert [each.zxid for each in polled.tail(10, KAFKA)] == [1]
    figures = {
        "log_mb": (log.stat().st_size - PADDING) / 1e6,
        "toolkit": timed(lambda: toolkit_tail(jars, log, polled), 1),
        "tail": timed(lambda: Store(data_dir).tail(10), 21),
        "ansible": timed(lambda: ansible_tail(data_dir), 5),
        "subtree": timed(lambda: Store(data_dir).tail(10, KAFKA), 3),
        "first_last_zxid": timed(lambda: Store(data_dir).last_zxid(), 21),
        "polled_last_zxid": timed(polled.last_zxid, 1001),
        "writers_among_tenants": timed(lambda: polled.sessions_writing(KAFKA, ignore_servers=()), 3),
        "writers_all_ignored": timed(lambda: polled.sessions_writing(TENANT, ignore_servers={1}), 3),
        "private_mb": peak_private_mb(data_dir),
    }
    return figures | compare_sizes(log)


def run() -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        return measure(scratch)
