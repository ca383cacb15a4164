"""Logs and snapshots as ZooKeeper writes them, made without a server."""

import struct
import zlib
from collections.abc import Iterable
from pathlib import Path

LOG_HEADER = b"ZKLG" + struct.pack(">iq", 2, 0)
DIGEST = struct.pack(">iq", 2, 0x1234567890)
SESSION = 0x0100_0000_0000_0001
TIME_MS = 1_700_000_000_000
CREATE, DELETE, SET_DATA, CHECK, MULTI, ERROR, CLOSE_SESSION = 1, 2, 5, 13, 14, -1, -11

Operation = tuple[int, bytes]


def integer(value: int) -> bytes:
    return struct.pack(">i", value)


def buffer(content: str | bytes) -> bytes:
    content = content.encode() if isinstance(content, str) else content
    return integer(len(content)) + content


def set_data(path: str, data: bytes = b"") -> Operation:
    return SET_DATA, buffer(path) + buffer(data) + integer(1)


def check(path: str) -> Operation:
    return CHECK, buffer(path) + integer(0)


def error() -> Operation:
    return ERROR, integer(-101)


def multi(*operations: Operation) -> Operation:
    return MULTI, integer(len(operations)) + b"".join(integer(code) + buffer(body) for code, body in operations)


def close_session(*ephemerals: str) -> Operation:
    return CLOSE_SESSION, integer(len(ephemerals)) + b"".join(map(buffer, ephemerals))


def old_close_session() -> Operation:
    return CLOSE_SESSION, b""


def record(
    zxid: int, operation: Operation, *, session: int = SESSION, digest: bytes = b"", time_ms: int = TIME_MS
) -> bytes:
    code, body = operation
    payload = struct.pack(">Qiqqi", session, 7, zxid, time_ms, code) + body + digest
    return struct.pack(">q", zlib.adler32(payload)) + buffer(payload) + b"B"


def filler(first: int, last: int, path: str = "/other", size: int = 100) -> bytes:
    return b"".join(record(zxid, set_data(path, b"x" * size)) for zxid in range(first, last + 1))


def write_log(data_dir: Path, first_zxid: int, records: bytes | Iterable[bytes], padding: int = 1 << 20) -> Path:
    path = _versioned(data_dir) / f"log.{first_zxid:x}"
    with path.open("wb") as file:
        file.write(LOG_HEADER)
        file.writelines([records] if isinstance(records, bytes) else records)
        file.truncate(file.tell() + padding)
    return path


def overwrite(path: Path, offset: int, content: bytes) -> None:
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def snapshot_content(*sealed_extras: bytes) -> bytes:
    root = buffer("") + buffer(b"data") + struct.pack(">q", -1) + bytes(60)
    content = b""
    for part in (b"ZKSN" + struct.pack(">iqii", 2, -1, 0, 0) + root + buffer("/"), *sealed_extras):
        content += part
        content += struct.pack(">q", zlib.adler32(content)) + buffer("/")
    return content


def write_snapshot(data_dir: Path, zxid: int, content: bytes | None = None, suffix: str = "") -> Path:
    path = _versioned(data_dir) / f"snapshot.{zxid:x}{suffix}"
    path.write_bytes(snapshot_content() if content is None else content)
    return path


def _versioned(data_dir: Path) -> Path:
    (data_dir / "version-2").mkdir(parents=True, exist_ok=True)
    return data_dir / "version-2"
