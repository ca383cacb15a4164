"""Who wrote what, as a dest's transaction logs show. It is kept in a file, since autopurge removes the logs."""

from __future__ import annotations

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Dict

from .._host import files
from .._host.dest import Dest
from .._host.journal import parse_stored
from .._model.endpoints import ConnectString
from .._model.errors import MigrationError
from .._model.facts import LogFindings, Route, SourceWriter
from .._model.subtree import Subtree
from .._model.zxid import to_hex
from .._txnlog.store import Store, Writer

FORMAT = 1

Stored = Dict[str, Any]

# Deletions are left out, as cleanup's own are among them.
_LEAVING_NOTHING = ("delete", "closeSession")
# Enough of a path to tell one tenant's znodes from another's.
_DEPTH_BELOW_CHROOT = 2
_MOST_SIBLINGS = 50


def none() -> LogFindings:
    return LogFindings(read=[], writers=[], written_via_dest=[], problem=None)


def update(dest: Dest, route: Route, adopted_at: float, *, is_promoted: bool, check_mode: bool) -> LogFindings:
    """Read the logs from where the last run stopped."""
    path, problem = dest.journal.directory / "log-findings.json", None
    found: Stored = {"format": FORMAT, "adopted_at": adopted_at, "read": [], "writers": [], "written_via_dest": []}
    with dest.journal.turn():
        try:
            # What an earlier migration on this host found is dropped.
            if path.exists() and (stored := _load(path))["adopted_at"] == adopted_at:
                found = stored
            known, found = found, _with_newer_logs(found, dest.store, route, is_promoted=is_promoted)
        except MigrationError as error:
            known, problem = found, str(error)
        if found != known and not check_mode:
            # On a full disk the next run reads these logs again.
            with suppress(OSError):
                files.write(path, json.dumps(found).encode())
    writers = [
        SourceWriter(
            session=to_hex(w["session"]), last_zxid=w["last_zxid"], last_path=w["last_path"], closed=w["closed"]
        )
        for w in found["writers"]
    ]
    return LogFindings(read=found["read"], writers=writers, written_via_dest=found["written_via_dest"], problem=problem)


def summarized(paths: set[str]) -> list[str]:
    """A parent stands for its children once they are many, as sequential znodes are."""
    children = Counter(path.rpartition("/")[0] for path in paths)
    parents = {parent for parent, count in children.items() if parent and count > _MOST_SIBLINGS}
    return sorted(parents | {path for path in paths if path.rpartition("/")[0] not in parents})


def _with_newer_logs(known: Stored, store: Store, route: Route, *, is_promoted: bool) -> Stored:
    chroot, dest_ids = ConnectString.parse(route["source_connect"]).chroot, list(route["dest_ids"].values())
    kafka, depth = Subtree.of_kafka(chroot), chroot.count("/") + _DEPTH_BELOW_CHROOT
    after, last = known["read"][-1][1] if known["read"] else 0, store.last_zxid()
    writers = [Writer(**writer) for writer in known["writers"]]
    if not is_promoted:
        writers = store.sessions_writing(kafka, ignore_servers=dest_ids, after=after, known=writers)
    written = {
        "/".join(changed.split("/")[: depth + 1])
        for transaction in store.made_through(dest_ids, after=after)
        if transaction.type not in _LEAVING_NOTHING
        for changed in transaction.paths
        if changed not in kafka
    }
    # Asked last, so that a log that was purged meanwhile does not count as read.
    first = min(store.first_logged_zxid() or last, last)
    return {
        **known,
        "read": _extended(known["read"], first, last),
        "writers": list(map(asdict, writers)),
        "written_via_dest": summarized(written.union(known["written_via_dest"])),
    }


def _extended(read: list[list[int]], first: int, last: int) -> list[list[int]]:
    if not last or (read and last <= read[-1][1]):
        return read
    return [*read[:-1], [read[-1][0], last]] if read and first <= read[-1][1] + 1 else [*read, [first, last]]


def _load(path: Path) -> Stored:
    damaged = f"{path} is damaged. Delete it: the other dests have their own."
    return parse_stored(path.read_bytes(), path, FORMAT, damaged)
