"""Giving every dest the newest copy, when no source is left to bring the others up to it.

A quorum of dests that lack the last writes could elect first, and the one that has them would then drop them.
"""

from __future__ import annotations

import base64
import os
import zlib
from pathlib import Path
from typing import NamedTuple

from .._dest.server import Dest
from .._host import files
from .attempt import refuse_unless_reversible

_PIECE_BYTES = 16 << 20


class Piece(NamedTuple):
    """As much of a file as one call carries."""

    path: str
    offset: int
    is_last: bool


def pieces(dest: Dest) -> list[Piece]:
    """In an order in which a copy that is cut short ends at a lower zxid, and so is made again."""
    found = []
    for path in sorted(dest.store.files_to_restore(), key=lambda path: not path.name.endswith("Epoch")):
        offsets = range(0, max(1, path.stat().st_size), _PIECE_BYTES)
        found += [Piece(str(path), offset, offset == offsets[-1]) for offset in offsets]
    return found


def read(piece: Piece) -> str:
    with open(piece.path, "rb") as file:
        return base64.b64encode(zlib.compress(os.pread(file.fileno(), _PIECE_BYTES, piece.offset), 1)).decode()


def make_room(dest: Dest, giver: str) -> None:
    refuse_unless_reversible(dest)
    dest.install.remember()
    dest.stop()
    dest.journal.record("copying", giver=giver, data=dest.move_data_aside("stale"))
    for directory in dest.store.directories:
        files.make_like_parent(directory)


def write(dest: Dest, piece: Piece, packed: str) -> None:
    name, content = Path(piece.path).name, zlib.decompress(base64.b64decode(packed))
    path = dest.store.directories[-1 if name.startswith("log.") else 0] / name
    if not piece.offset:
        files.stage(path, b"", "copy")
    with files.staged_path(path, "copy").open("r+b") as file:
        # A log's padding stays a hole.
        file.truncate(piece.offset + len(content))
        file.seek(piece.offset)
        file.write(content.rstrip(b"\0"))
        file.flush()
        os.fsync(file.fileno())
    if piece.is_last:
        files.activate(path, "copy")
