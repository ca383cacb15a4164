"""Enough of snappy-java's stream format to read how a compressed snapshot ends."""

from __future__ import annotations

import os
from collections import deque
from typing import BinaryIO

_MAGIC = b"\x82SNAPPY\0"
_HEADER_SIZE = 16
_LITERAL, _SHORT_COPY, _COPY = 0, 1, 2


def last_bytes(file: BinaryIO, count: int) -> bytes:
    """At least the last bytes of the content. Raise ValueError for a stream that breaks off."""
    size = os.fstat(file.fileno()).st_size
    if not file.read(_HEADER_SIZE).startswith(_MAGIC):
        raise ValueError("not a snappy stream")
    blocks: deque[tuple[int, int]] = deque(maxlen=count)
    at = _HEADER_SIZE
    while at < size:
        length = int.from_bytes(os.pread(file.fileno(), 4, at), "big")
        if not length:
            raise ValueError("an empty block")
        blocks.append((length, at + 4))
        at += 4 + length
    if at != size:
        raise ValueError("the last block is cut short")
    content = b""
    while blocks and len(content) < count:
        content = _expand(os.pread(file.fileno(), *blocks.pop())) + content
    return content


def _expand(block: bytes) -> bytes:
    # The block opens with its expanded size, a varint.
    at = next((index for index, byte in enumerate(block) if byte < 0x80), len(block)) + 1
    content = bytearray()
    while at < len(block):
        kind, code = block[at] & 3, block[at] >> 2
        width = max(code - 59, 0) if kind == _LITERAL else {_SHORT_COPY: 1, _COPY: 2}.get(kind, 4)
        number = int.from_bytes(block[at + 1 : at + 1 + width], "little")
        at += 1 + width
        if kind == _LITERAL:
            length = (number if width else code) + 1
            content += block[at : at + length]
            at += length
            continue
        length, distance = code + 1, number
        if kind == _SHORT_COPY:
            length, distance = (code & 7) + 4, (code >> 3) << 8 | number
        if not 0 < distance <= len(content):
            raise ValueError("a copy from before the block")
        # A copy may overlap its own output, which repeats it.
        start = len(content) - distance
        content += (content[start : start + length] * (length // distance + 1))[:length]
    if at != len(block):
        raise ValueError("the block ends inside an element")
    return bytes(content)
