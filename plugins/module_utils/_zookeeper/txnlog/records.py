"""What the payload of a log record says."""

from __future__ import annotations

import struct
from dataclasses import dataclass

TYPE_NAMES = {
    1: "create",
    2: "delete",
    5: "setData",
    7: "setACL",
    13: "check",
    14: "multi",
    15: "create2",
    16: "reconfig",
    19: "createContainer",
    20: "deleteContainer",
    21: "createTTL",
    -1: "error",
    -10: "createSession",
    -11: "closeSession",
}
_CHANGING_NOTHING = frozenset({"check", "error", "createSession"})
_DELETING = frozenset({"delete", "deleteContainer"})
_HEADER = struct.Struct(">Q4xQqi")
_INT = struct.Struct(">i")
_DIGEST_SIZE = 12


@dataclass(frozen=True)
class Transaction:
    zxid: int
    session: int
    time_ms: int
    type: str
    paths: tuple[str, ...]
    # Before 3.6, a closeSession deletes the session's ephemerals without naming them.
    paths_unknown: bool = False
    leaves_data: bool = False  # whether it creates or changes a znode, rather than only deleting


def decode(payload: bytes) -> Transaction:
    """Raise ValueError for a payload that no known ZooKeeper writes."""
    try:
        session, zxid, time_ms, code = _HEADER.unpack_from(payload)
        name = _name_of(code)
        if name != "closeSession":
            changes = _changes(name, payload, _HEADER.size)
            paths = tuple(dict.fromkeys(path for _, path in changes))
            return Transaction(zxid, session, time_ms, name, paths, False, any(n not in _DELETING for n, _ in changes))
        ephemerals = _ephemerals(payload[_HEADER.size :])
        return Transaction(zxid, session, time_ms, name, ephemerals or (), ephemerals is None)
    except struct.error:
        raise ValueError("it ends in the middle of a field") from None


def _name_of(code: int) -> str:
    if code not in TYPE_NAMES:
        raise ValueError(f"its type, {code}, is unknown")
    return TYPE_NAMES[code]


def _changes(name: str, data: bytes, at: int) -> list[tuple[str, str]]:
    """The type and the path of each."""
    if name in _CHANGING_NOTHING:
        return []
    if name == "multi":
        return _changes_of_multi(data, at)
    return [(name, _path(data, at)[0])]


def _changes_of_multi(data: bytes, at: int) -> list[tuple[str, str]]:
    (count,) = _INT.unpack_from(data, at)
    at += _INT.size
    changes = []
    for _ in range(count):
        name = _name_of(_INT.unpack_from(data, at)[0])
        if name == "error":
            return []
        body, at = _buffer(data, at + _INT.size)
        if name not in _CHANGING_NOTHING:
            changes.append((name, _path(body, 0)[0]))
    return changes


def _ephemerals(body: bytes) -> tuple[str, ...] | None:
    # Twelve bytes are a lone digest, or a list of one four-byte path; no digest has version 1.
    if not body or (len(body) == _DIGEST_SIZE and not body.startswith(b"\0\0\0\1\0\0\0\4/")):
        return None
    (count,) = _INT.unpack_from(body)
    at = _INT.size
    paths = []
    for _ in range(count):
        path, at = _path(body, at)
        paths.append(path)
    return tuple(paths) if count >= 0 else None


def _path(data: bytes, at: int) -> tuple[str, int]:
    text, after = _buffer(data, at)
    return text.decode("utf-8", "replace"), after


def _buffer(data: bytes, at: int) -> tuple[bytes, int]:
    (length,) = _INT.unpack_from(data, at)
    start = at + _INT.size
    if not 0 <= length <= len(data) - start:
        raise ValueError(f"a field of {length} bytes does not fit in it")
    return data[start : start + length], start + length
