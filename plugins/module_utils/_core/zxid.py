"""Transaction ids and session ids, as ZooKeeper packs and prints them."""

from __future__ import annotations

_UNSIGNED_64 = (1 << 64) - 1


def unsigned(value: int) -> int:
    """An id as the logs and ZooKeeper's own tools have it. Clients hand it over signed."""
    return value & _UNSIGNED_64


def to_hex(value: int) -> str:
    return hex(unsigned(value))


def from_hex(text: str) -> int:
    return int(text, 16)


def epoch_of(zxid: int) -> int:
    return zxid >> 32


def opened_by(session: int) -> int:
    """The id of the server that opened a session."""
    return (session >> 56) & 0xFF
