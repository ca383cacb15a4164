"""The parts of ZooKeeper's client protocol that our own requests need."""

from __future__ import annotations

import struct
from typing import NamedTuple, Sequence

GET_DATA, GET_ACL, GET_CHILDREN, SET_WATCHES = 4, 6, 8, 101
NO_NODE = -101

INT = struct.Struct("!i")
_STAT = struct.Struct("!qqqqiiiqiiq")
STAT_SIZE = _STAT.size


class Stat(NamedTuple):
    """It equals kazoo's."""

    czxid: int
    mzxid: int
    ctime: int
    mtime: int
    version: int
    cversion: int
    aversion: int
    ephemeralOwner: int
    dataLength: int
    numChildren: int
    pzxid: int


def string(text: str) -> bytes:
    encoded = text.encode()
    return INT.pack(len(encoded)) + encoded


def strings(texts: Sequence[str]) -> bytes:
    return INT.pack(len(texts)) + b"".join(map(string, texts))


def bytes_at(buffer: bytes, offset: int) -> tuple[bytes, int]:
    """With the offset of what follows. Data that was never set has the length -1."""
    end = offset + INT.size + max(0, INT.unpack_from(buffer, offset)[0])
    return buffer[offset + INT.size : end], end


def strings_at(buffer: bytes, offset: int) -> tuple[list[str], int]:
    texts, after = [], offset + INT.size
    for _ in range(INT.unpack_from(buffer, offset)[0]):
        text, after = bytes_at(buffer, after)
        texts.append(text.decode())
    return texts, after


def stat_at(buffer: bytes, offset: int) -> Stat:
    return Stat._make(_STAT.unpack_from(buffer, offset))
