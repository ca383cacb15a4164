"""Who wrote what, as a dest's transaction logs show. It is kept in a file, since autopurge removes the logs."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from .._host import files
from .._host.dest import Dest
from .._model.endpoints import ConnectString
from .._model.errors import MigrationError
from .._model.facts import LogFindings, Route, SourceWriter
from .._model.subtree import Subtree
from .._model.zxid import to_hex
from .._txnlog.store import Writer

FORMAT = 1

# Deletions are left out, as cleanup's own are among them.
_LEAVING_NOTHING = ("delete", "closeSession")
# Enough of a path to tell one tenant's znodes from another's, and few enough to keep them all.
_DEPTH_BELOW_CHROOT = 2


def none() -> LogFindings:
    return LogFindings(read=[], writers=[], written_via_dest=[])


def update(dest: Dest, route: Route, adopted_at: float, *, is_promoted: bool, check_mode: bool) -> LogFindings:
    """Read the logs from where the last run stopped. What an earlier migration on this host found is dropped."""
    path, store = dest.journal.directory / "log-findings.json", dest.store
    chroot, dest_ids = ConnectString.parse(route["source_connect"]).chroot, list(route["dest_ids"].values())
    kafka, depth = Subtree.of_kafka(chroot), chroot.count("/") + _DEPTH_BELOW_CHROOT
    with dest.journal.turn():
        known: dict[str, Any] = {"format": FORMAT, "adopted_at": adopted_at, **none()}
        if path.exists() and (stored := _parse(path.read_bytes(), str(path)))["adopted_at"] == adopted_at:
            known = stored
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
        found = {
            **known,
            "read": _extended(known["read"], first, last),
            "writers": list(map(asdict, writers)),
            "written_via_dest": sorted(written.union(known["written_via_dest"])),
        }
        if found != known and not check_mode:
            # On a full disk the next run reads these logs again.
            with suppress(OSError):
                files.write(path, json.dumps(found).encode())
    return LogFindings(
        read=found["read"],
        writers=[
            SourceWriter(session=to_hex(w.session), last_zxid=w.last_zxid, last_path=w.last_path, closed=w.closed)
            for w in writers
        ],
        written_via_dest=found["written_via_dest"],
    )


def _extended(read: list[list[int]], first: int, last: int) -> list[list[int]]:
    if not last or (read and last <= read[-1][1]):
        return read
    return [*read[:-1], [read[-1][0], last]] if read and first <= read[-1][1] + 1 else [*read, [first, last]]


def _parse(content: bytes, path: str) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(content)
        is_newer = stored["format"] > FORMAT
    except (ValueError, TypeError, KeyError):
        raise MigrationError(f"{path} is damaged. Delete it: the other dests have their own.") from None
    if is_newer:
        raise MigrationError(f"A newer release of this collection wrote {path}. Use that release.")
    return stored
