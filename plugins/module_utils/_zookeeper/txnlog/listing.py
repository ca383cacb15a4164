"""The logs or the snapshots in a directory, cheap to ask for again."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

# File times are coarse: a second change within the same tick leaves the directory's time as it was.
_COARSEST_TICK_NS = 2_000_000_000


class Listing:
    def __init__(self, directory: Path, name_pattern: str) -> None:
        """The pattern's first group is the zxid in a file's name."""
        self._directory = directory
        self._pattern = re.compile(name_pattern)
        self._settled: tuple[int, int] | None = None
        self._names: list[str] = []
        self._files: list[tuple[int, Path]] = []

    def newest_first(self) -> list[tuple[int, Path]]:
        now = time.time_ns()
        try:
            status = os.stat(self._directory)
            version = status.st_ino, status.st_ctime_ns
            if version == self._settled:
                return self._files
            names = os.listdir(self._directory)
        except FileNotFoundError:
            return []
        self._settled = version if now - status.st_ctime_ns > _COARSEST_TICK_NS else None
        if names != self._names:
            matches = filter(None, map(self._pattern.fullmatch, names))
            found = sorted(((int(match[1], 16), match[0]) for match in matches), reverse=True)
            self._names, self._files = names, [(zxid, self._directory / name) for zxid, name in found]
        return self._files
