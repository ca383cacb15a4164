"""Copying one dest's data to another, with synthetic files."""

from pathlib import Path

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import newest_copy
from unit.stand_ins import dest_with
from unit.zookeeper.txnlog.synthetic import filler, write_log, write_snapshot


def test_only_a_whole_copy_reaches_the_newest_zxid(tmp_path):
    giver, taker, logs = (tmp_path / name for name in ("giver", "taker", "taker/logs"))
    for directory in (giver, taker, logs):
        directory.mkdir()
    write_snapshot(giver, 10)
    write_log(giver, 1, filler(1, 20))
    write_log(giver, 21, filler(21, 40, size=1 << 20), padding=20 << 20)
    (giver / "version-2/currentEpoch").write_text("1")
    write_log(logs, 1, filler(1, 5))
    pieces = newest_copy.pieces(dest_with(giver, "clientPort=1"))

    def dest():
        return dest_with(taker, "clientPort=1", f"dataLogDir={logs}")

    newest_copy.make_room(dest(), "giver")
    reached = []
    for piece in pieces:
        newest_copy.write(dest(), piece, newest_copy.read(piece))
        reached.append(dest().last_zxid())

    assert reached == [0, 10, 20, 20, 20, 40]
    copied = {path.name: path.read_bytes() for data in (taker, logs) for path in data.glob("version-2/*")}
    assert copied == {Path(piece.path).name: Path(piece.path).read_bytes() for piece in pieces}
    assert sorted(path.name for path in logs.glob("version-2/*")) == ["log.1", "log.15"]
    assert [path.name for path in logs.glob("version-2.stale-*/*")] == ["log.1"]
