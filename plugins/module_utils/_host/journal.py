"""What a host remembers of the migration: one JSON event a line, never rewritten."""

from __future__ import annotations

import fcntl
import json
import os
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Dict, Iterator, Sequence

from .._core.errors import MigrationError
from . import files
from .journal_format_1 import from_format_1

FORMAT = 2

Event = Dict[str, Any]


class Journal:
    """The journal of one role of this host, "dest" or "broker", with its backups beside it."""

    def __init__(self, state_dir: str, role: str) -> None:
        self.directory = files.expanded(state_dir) / role
        self.path = self.directory / "journal.jsonl"

    def events(self) -> list[Event]:
        if not self.path.exists():
            return []
        # After the last newline come only reserved space and what a crash left unfinished.
        lines = self.path.read_bytes().split(b"\n")[:-1]
        return [self._parse(line, number) for number, line in enumerate(lines, start=1)]

    def last(self, *names: str) -> Event:
        return newest(self.events(), *names)

    def record(self, name: str, **details: Any) -> None:
        event = {"format": FORMAT, "time": time.time(), "event": name, **details}
        with self._at_end() as file:
            file.write(json.dumps(event).encode() + b"\n")

    def reserve(self, size: int) -> None:
        """Take the disk space for later events now, so that they fit on a disk that has filled since."""
        with self._at_end() as file:
            file.write(b" " * size)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One call at a time works in this directory: that of a killed run, or of a broken connection, lives on."""
        with ExitStack() as stack:
            if self.directory.is_dir():
                descriptor = os.open(self.directory, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield

    @contextmanager
    def _at_end(self) -> Iterator[BinaryIO]:
        is_new = not self.path.exists()
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(file.read().rfind(b"\n") + 1)
            yield file
            file.flush()
            os.fdatasync(file.fileno())
        if is_new:
            files.sync_directory(self.directory)

    def _parse(self, line: bytes, number: int) -> Event:
        event = parse_stored(line, self.path, FORMAT, f"Line {number} of {self.path} is damaged. Restore the file.")
        return from_format_1(event) if event["format"] == 1 else event


def newest(events: Sequence[Event], *names: str) -> Event:
    """The last event that has one of these names; empty if there is none."""
    return next((event for event in reversed(events) if event["event"] in names), {})


def parse_stored(content: bytes, path: Path, newest_format: int, if_damaged: str) -> Event:
    try:
        stored: Event = json.loads(content)
        is_newer = stored["format"] > newest_format
    except (ValueError, TypeError, KeyError):
        raise MigrationError(if_damaged) from None
    if is_newer:
        raise MigrationError(f"A newer release of this collection wrote {path}. Use that release.")
    return stored


def attempts(events: Sequence[Event]) -> list[Sequence[Event]]:
    """A dest's events for each attempt at the cutover, from the one that armed it."""
    starts = [index for index, event in enumerate(events) if event["event"] == "armed"]
    return [events[start:end] for start, end in zip(starts, [*starts[1:], len(events)])]


def has_open_cutover(events: list[Event]) -> bool:
    """Whether a dest has yet to be seen serving since it was last armed, by that attempt or by a later phase."""
    return newest(events, "armed", "finished", "configured", "restored").get("event") == "armed"


def rehearsal_stage(events: list[Event]) -> str | None:
    """It is "rehearsing" while a dest may hold a rehearsal's data, then "rehearsed" until it is started again."""
    last = newest(events, "rehearsing", "rehearsed", "rejoined", "configured", "restored").get("event")
    return last if last in ("rehearsing", "rehearsed") else None
