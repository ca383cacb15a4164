"""Transaction ids and session ids, as ZooKeeper packs and prints them."""

from __future__ import annotations

_UNSIGNED_64 = (1 << 64) - 1


def to_hex(value: int) -> str:
    """Print an id as ZooKeeper's own tools do: unsigned, though clients hand it over signed."""
    return hex(value & _UNSIGNED_64)


def from_hex(text: str) -> int:
    return int(text, 16)


def epoch_of(zxid: int) -> int:
    return zxid >> 32


def is_transaction(zxid: int) -> bool:
    """A new leader starts at counter zero, which no log ever holds."""
    return zxid & 0xFFFFFFFF != 0


def opened_by(session: int) -> int:
    """The id of the server that opened a session."""
    return (session >> 56) & 0xFF
