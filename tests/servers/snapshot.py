"""Editing a stopped server's snapshot, which plants a difference that no transaction explains."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

STAT = struct.Struct("!qqqqiiiqq")
STAT_FIELDS = ("czxid", "mzxid", "ctime", "mtime", "version", "cversion", "aversion", "ephemeralOwner", "pzxid")


@dataclass
class Znode:
    data: bytes
    acl: int  # its number in the snapshot's table
    stat: dict[str, int]


@contextmanager
def edited(data_dir: Path) -> Iterator[dict[str, Znode]]:
    """The znodes of the newest, by path, parents first. The digest that may follow them is dropped."""
    path = max((data_dir / "version-2").glob("snapshot.*"), key=lambda each: int(each.suffix[1:], 16))
    stream = BytesIO(path.read_bytes())

    def number(size: int) -> int:
        return int.from_bytes(stream.read(size), signed=True)

    def buffer() -> bytes:
        return stream.read(max(0, number(4)))

    stream.read(16)
    stream.read(12 * number(4))
    for _ in range(number(4)):
        number(8)
        for _ in range(number(4)):
            number(4), buffer(), buffer()
    content = stream.getvalue()[: stream.tell()]
    znodes = {}
    while (name := buffer().decode()) != "/":
        znodes[name] = Znode(buffer(), number(8), dict(zip(STAT_FIELDS, STAT.unpack(stream.read(60)), strict=True)))
    yield znodes
    content += b"".join(
        _sized(name.encode()) + _sized(each.data) + struct.pack("!q", each.acl) + STAT.pack(*each.stat.values())
        for name, each in znodes.items()
    )
    content += _sized(b"/")
    path.write_bytes(content + struct.pack("!q", zlib.adler32(content)) + _sized(b"/"))


def _sized(content: bytes) -> bytes:
    return struct.pack("!i", len(content)) + content
