"""Which znodes a source before 3.6 was seen to hold, so that it is walked only once.

Each version of a znode is kept as a hash of its path, data and stat, with a zxid at which the source had it. A dest's
copy with that hash is the source's if the source says that the znode has not changed since. That takes nothing on
trust about what has happened to the dest meanwhile.
"""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Mapping

from .._host import files
from .._host.journal import parse_stored
from .session import Session
from .watches import Changes

FORMAT = 1

_Nodes = Mapping[str, Any]


class Proven:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._zxids: dict[str, int] | None = None

    def unchanged(self, source: Session, copies: _Nodes) -> set[str]:
        """The paths of those among a dest's znodes that need not be read from the source."""
        zxids = self._loaded()
        seen = {path: zxids.get(_hash(path, node), 0) for path, node in copies.items()}
        seen = {path: zxid for path, zxid in seen.items() if 0 < zxid <= source.last_zxid}
        return seen.keys() - Changes(source, min(seen.values(), default=0), with_children=True).among(list(seen))

    def add(self, originals: _Nodes, zxid: int) -> None:
        """The source had reached this zxid before it showed these znodes."""
        self._loaded().update((_hash(path, node), zxid) for path, node in originals.items())

    def save(self) -> None:
        if self._zxids:
            # On a full disk the next run reads the source again.
            with suppress(OSError):
                files.write(self._path, json.dumps({"format": FORMAT, "zxids": self._zxids}).encode())

    def _loaded(self) -> dict[str, int]:
        if self._zxids is None:
            self._zxids = {}
            if self._path.exists():
                if_damaged = f"{self._path} is damaged. Delete it, and the source is read again."
                self._zxids.update(parse_stored(self._path.read_bytes(), self._path, FORMAT, if_damaged)["zxids"])
        return self._zxids


def _hash(path: str, node: Any) -> str:
    data, stat = node
    return hashlib.blake2b(f"{path}\0{tuple(stat)}".encode() + data, digest_size=8).hexdigest()
