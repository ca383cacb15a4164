"""Whether a snapshot was written to its end."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from io import BufferedIOBase
from pathlib import Path

from . import snappy

_CHUNK = 256 << 10
_SEAL_SIZE = 13
_ENDING_SIZE = 5 + 3 * _SEAL_SIZE + 20 + 8
# The end of the nodes and a seal; then a sealed digest (3.6) and a sealed zxid (3.9), both optional.
_SEAL = rb"\x00{4}.{4}\x00{3}\x01/"
_ENDING = re.compile(rb"\x00{3}\x01/%b(?:.{20}%b)?(?:.{8}%b)?\Z" % (_SEAL, _SEAL, _SEAL), re.DOTALL)


def is_complete(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            if path.suffix == ".snappy":
                # Expanding it all in Python would take seconds, so its checksum goes unchecked.
                return bool(_ENDING.search(snappy.last_bytes(file, _ENDING_SIZE)[-_ENDING_SIZE:]))
            if path.suffix == ".gz":
                return _is_sealed(gzip.GzipFile(fileobj=file))
            # The ending comes first, as it rules out a snapshot being written at no cost.
            size = os.fstat(file.fileno()).st_size
            ending = os.pread(file.fileno(), _ENDING_SIZE, max(size - _ENDING_SIZE, 0))
            return bool(_ENDING.search(ending)) and _is_sealed(file)
    except (FileNotFoundError, EOFError, ValueError, gzip.BadGzipFile, zlib.error):
        return False


def _is_sealed(content: BufferedIOBase) -> bool:
    """The last seal holds the Adler-32 of all that precedes it."""
    pending = content.read(4)
    if pending != b"ZKSN":
        return False
    checksum = zlib.adler32(b"")
    while chunk := content.read(_CHUNK):
        pending += chunk
        checksum = zlib.adler32(pending[:-_ENDING_SIZE], checksum)
        pending = pending[-_ENDING_SIZE:]
    checksum = zlib.adler32(pending[:-_SEAL_SIZE], checksum)
    return bool(_ENDING.search(pending)) and pending[-_SEAL_SIZE:-5] == checksum.to_bytes(8, "big")
