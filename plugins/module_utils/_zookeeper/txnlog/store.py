"""What a ZooKeeper server has on disk, read while it runs or after it has stopped."""

from __future__ import annotations

import os
from contextlib import closing, suppress
from itertools import islice, takewhile
from pathlib import Path
from typing import Collection, Iterable, Iterator

from ..._core.errors import MigrationError
from ..._host.files import sync_directory
from ..subtree import Subtree
from .end import End, find_end
from .listing import Listing
from .logfile import LogFile
from .records import Transaction
from .scan import Sieve, stretches_backwards
from .snapshots import is_complete
from .writers import Writer, tally_writers

_EPOCH_FILES = ("acceptedEpoch", "currentEpoch")


class Store:
    def __init__(self, data_dir: str, data_log_dir: str | None = None) -> None:
        self._snapshot_dir = _versioned(data_dir)
        log_dir = _versioned(data_log_dir or data_dir)
        same = os.path.realpath(log_dir) == os.path.realpath(self._snapshot_dir)
        self.directories: tuple[Path, ...] = (self._snapshot_dir,) if same else (self._snapshot_dir, log_dir)
        self._logs = Listing(log_dir, r"log\.([0-9a-f]+)")
        self._snapshots = Listing(self._snapshot_dir, r"snapshot\.([0-9a-f]+)(?:\.gz|\.snappy)?")
        self._ends: dict[Path, End | None] = {}
        self._completeness: dict[tuple[Path, int, int, int], bool] = {}

    def last_zxid(self) -> int:
        """The highest zxid on disk, or 0. It maps no file, and goes on from where it last stopped."""
        logged = 0
        for log in _opened(self._logs.newest_first()):
            if end := self._end_of(log):
                logged = end.zxid
                break
        snapshot = self._newest_snapshot(above=logged)
        return snapshot[0] if snapshot else logged

    def tail(self, count: int, subtree: Subtree | None = None) -> list[Transaction]:
        """The newest transactions, oldest first; with a subtree, those that change it or may."""
        newest_first = self._newest_first(Sieve(subtree))
        if subtree is not None:
            newest_first = (transaction for transaction in newest_first if _may_change(transaction, subtree))
        return list(islice(newest_first, count))[::-1]

    def after(self, zxid: int) -> list[Transaction]:
        """All that is logged past a recent zxid, oldest first."""
        return list(takewhile(lambda transaction: transaction.zxid > zxid, self._newest_first(Sieve(None))))[::-1]

    def write_ages(self, subtree: Subtree, seconds: float, count: int) -> list[float]:
        """How long before the log's newest transaction each recent write came, the newest first.

        A transaction's time is the leader's, so this host's clock plays no part.
        """
        now_ms = max((transaction.time_ms for transaction in self.tail(1)), default=0)
        since_ms = now_ms - int(seconds * 1000)
        recent = takewhile(lambda each: each.time_ms > since_ms, self._newest_first(Sieve(subtree), since_ms))
        writes = (transaction for transaction in recent if any(path in subtree for path in transaction.paths))
        return [(now_ms - transaction.time_ms) / 1000 for transaction in islice(writes, count)]

    def sessions_writing(
        self, subtree: Subtree, *, ignore_servers: Collection[int], after: int = 0, known: Iterable[Writer] = ()
    ) -> list[Writer]:
        """The sessions that changed the subtree in any retained log, but for those of some servers.

        It goes on from the writers that were `known` at the zxid `after`.
        """
        return tally_writers(self._oldest_first(Sieve(subtree, ignore_servers), after), subtree, known)

    def made_through(self, servers: Collection[int], *, after: int) -> Iterator[Transaction]:
        """The transactions of the sessions that these servers opened."""
        return self._oldest_first(Sieve(None, set(range(256)).difference(servers)), after)

    def first_logged_zxid(self) -> int | None:
        return min((zxid for zxid, _ in self._logs.newest_first()), default=None)

    def files_to_restore(self) -> list[Path]:
        """What a starting server reads: a snapshot, the logs from there on, and the epochs."""
        snapshot = self._newest_snapshot(above=-1)
        logs = [path for _, path in self._logs_from(snapshot[0] if snapshot else 0)]
        epochs = [path for name in _EPOCH_FILES if (path := self._snapshot_dir / name).exists()]
        return ([snapshot[1]] if snapshot else []) + logs + epochs

    def sizes_to_load(self) -> tuple[int, int]:
        """The bytes of the newest snapshot, and of the logs written to since. A log's padding takes no space."""
        snapshot = next(_statuses(self._snapshots.newest_first()), None)
        logs = (log for log in _statuses(self._logs.newest_first()) if not snapshot or log.st_mtime > snapshot.st_mtime)
        return snapshot.st_size if snapshot else 0, sum(log.st_blocks * 512 for log in logs)

    def empty_logs(self) -> list[Path]:
        """Logs with no whole record. A kill can leave one, and some versions then refuse to start."""
        return [log.path for log in _opened(reversed(self._logs.newest_first())) if log.is_empty()]

    def sync(self) -> None:
        """Force the newest records to the disk, and the name of the file that holds them."""
        for log in _opened(self._logs.newest_first()):
            os.fsync(log.descriptor)
            if not log.is_empty():
                sync_directory(log.path.parent)
                return

    def accepted_epoch(self) -> int:
        path = self._snapshot_dir / "acceptedEpoch"
        try:
            return int(path.read_bytes())
        except FileNotFoundError:
            return 0
        except ValueError:
            raise MigrationError(f"{path} is damaged at offset 0: it does not hold a number.") from None

    def _end_of(self, log: LogFile) -> End | None:
        end = self._ends[log.path] = find_end(log, self._ends.get(log.path))
        return end

    def _newest_first(self, sieve: Sieve, since_ms: int = 0) -> Iterator[Transaction]:
        """It searches no part of the logs that lies wholly before `since_ms`."""
        for log in _opened(self._logs.newest_first()):
            if end := self._end_of(log):
                for start, stop in stretches_backwards(log, end):
                    yield from map(log.transaction_at, reversed(sieve.offsets(log, start, stop)))
                    if since_ms and start < stop and log.transaction_at(start).time_ms < since_ms:
                        return

    def _oldest_first(self, sieve: Sieve, after: int) -> Iterator[Transaction]:
        for log in _opened(self._logs_from(after)):
            if end := self._end_of(log):
                for start, stop in reversed(list(stretches_backwards(log, end))):
                    transactions = map(log.transaction_at, sieve.offsets(log, start, stop))
                    yield from (transaction for transaction in transactions if transaction.zxid > after)

    def _logs_from(self, zxid: int) -> list[tuple[int, Path]]:
        """The log that may hold this zxid, and all later ones, oldest first."""
        logs = []
        for log in self._logs.newest_first():
            logs.append(log)
            if log[0] <= zxid:
                break
        return logs[::-1]

    def _newest_snapshot(self, *, above: int) -> tuple[int, Path] | None:
        for zxid, path in self._snapshots.newest_first():
            if zxid <= above:
                break
            if self._is_complete(path):
                return zxid, path
        return None

    def _is_complete(self, snapshot: Path) -> bool:
        try:
            status = snapshot.stat()
        except FileNotFoundError:
            return False
        version = snapshot, status.st_ino, status.st_size, status.st_ctime_ns
        if version not in self._completeness:
            self._completeness[version] = is_complete(snapshot)
        return self._completeness[version]


def _versioned(directory: str) -> Path:
    path = Path(directory)
    named_in_full = path.name == "version-2" and not (path / "version-2").is_dir()
    return path if named_in_full else path / "version-2"


def _opened(logs: Iterable[tuple[int, Path]]) -> Iterator[LogFile]:
    for _, path in logs:
        try:
            log = LogFile(path)
        except FileNotFoundError:
            continue  # The server purged it after it was listed.
        with closing(log):
            yield log


def _statuses(files: Iterable[tuple[int, Path]]) -> Iterator[os.stat_result]:
    for _, path in files:
        with suppress(FileNotFoundError):
            yield path.stat()


def _may_change(transaction: Transaction, subtree: Subtree) -> bool:
    return transaction.paths_unknown or any(path in subtree for path in transaction.paths)
