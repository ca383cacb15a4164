"""Who wrote what, as a dest's transaction logs show. It is kept in a file, since autopurge removes the logs."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from .._core.endpoints import ConnectString
from .._core.errors import MigrationError
from .._dest.config import DestConfig
from .._dest.server import Dest
from .._dest.zoo_cfg import Topology
from .._host import files
from .._host.journal import parse_stored
from .._zookeeper.subtree import Subtree
from .._zookeeper.txnlog.store import Store
from .._zookeeper.txnlog.writers import Writer

FORMAT = 1

_JOINED_AT = "adopted_at"

# Enough of a path to tell one tenant's znodes from another's.
_DEPTH_BELOW_CHROOT = 2
_MOST_SIBLINGS = 50


@dataclass(frozen=True)
class LogFindings:
    """What a dest's transaction logs have shown since it joined, those that are purged by now included."""

    read: list[list[int]] = field(default_factory=list)  # the first and the last zxid of each stretch that was read
    writers: list[Writer] = field(default_factory=list)  # to Kafka's subtree, through the source
    written_via_dest: list[str] = field(default_factory=list)  # the upper parts of paths outside that subtree
    rehearsal: int = 0  # the number of the newest that they have been read past
    problem: str | None = None  # why the newest could not be read


def update(dest: Dest, *, is_promoted: bool, check_mode: bool) -> LogFindings:
    """Read the logs from where the last run stopped."""
    config, path = DestConfig(dest), dest.journal.directory / "log-findings.json"
    known = LogFindings()
    if not (topology := config.last("configured").get("joined", {}).get("topology")):
        return known
    heading = {"format": FORMAT, _JOINED_AT: config.backup["time"]}
    with dest.journal.turn():
        try:
            known = _load(path, heading[_JOINED_AT]) if path.exists() else known
            rehearsal = config.last("rehearsing").get("number", 0)
            found = _with_newer_logs(known, dest.store, topology, rehearsal, is_promoted=is_promoted)
        except MigrationError as error:
            return replace(known, problem=str(error))
        if found != known and not check_mode:
            # On a full disk the next run reads these logs again.
            with suppress(OSError):
                files.write(path, json.dumps({**heading, **asdict(found)}).encode())
    return found


def summarized(paths: set[str]) -> list[str]:
    """A parent stands for its children once they are many, as sequential znodes are."""
    children = Counter(path.rpartition("/")[0] for path in paths)
    parents = {parent for parent, count in children.items() if parent and count > _MOST_SIBLINGS}
    return sorted(parents | {path for path in paths if path.rpartition("/")[0] not in parents})


def _with_newer_logs(
    known: LogFindings, store: Store, topology: Topology, rehearsal: int, *, is_promoted: bool
) -> LogFindings:
    chroot, dest_ids = ConnectString.parse(topology["source_connect"]).chroot, list(topology["dest_ids"].values())
    kafka, depth = Subtree.of_kafka(chroot), chroot.count("/") + _DEPTH_BELOW_CHROOT
    after, last = known.read[-1][1] if known.read else 0, store.last_zxid()
    writers = known.writers
    if not is_promoted:
        writers = store.sessions_writing(kafka, ignore_servers=dest_ids, after=after, known=writers)
    written = {
        "/".join(changed.split("/")[: depth + 1])
        for transaction in store.made_through(dest_ids, after=after)
        # Deletions are left out, as cleanup's own are among them.
        if transaction.leaves_data
        for changed in transaction.paths
        if changed not in kafka
    }
    # Asked last, so that a log that was purged meanwhile does not count as read.
    first = min(store.first_logged_zxid() or last, last)
    if rehearsal != known.rehearsal:
        # No dest logs the seconds of a rehearsal. They come before any broker moves, as does the time before phase 1,
        # and a gap would have every later run walk the source's znodes.
        first = min(first, after or first)
    paths = summarized(written.union(known.written_via_dest))
    return LogFindings(
        _extended(known.read, first, last), writers, paths, rehearsal if last > after else known.rehearsal
    )


def _extended(read: list[list[int]], first: int, last: int) -> list[list[int]]:
    if not last or (read and last <= read[-1][1]):
        return read
    return [*read[:-1], [read[-1][0], last]] if read and first <= read[-1][1] + 1 else [*read, [first, last]]


def _load(path: Path, joined_at: float) -> LogFindings:
    """What an earlier migration on this host found is dropped."""
    stored = parse_stored(path.read_bytes(), path, FORMAT, f"{path} is damaged. Delete it: each dest has its own.")
    writers = [Writer(**each) for each in stored["writers"]]
    found = LogFindings(stored["read"], writers, stored["written_via_dest"], stored.get("rehearsal", 0))
    return found if stored[_JOINED_AT] == joined_at else LogFindings()
