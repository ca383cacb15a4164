"""What differs between the releases of ZooKeeper, and of Kafka."""

from __future__ import annotations

import re

# An older one takes a newer server's greeting for its id.
OLDEST_SOURCE = (3, 4, 6)

_OLDEST_DEST = (3, 8)
_LOSES_DATA = (3, 9, 3)

USUAL_SESSION_TIMEOUT_MS = 18_000


def parse(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def objection_to_dest(version: str, source_versions: list[str]) -> str | None:
    numbers = parse(version)
    if numbers == _LOSES_DATA:
        return "which can lose data (ZOOKEEPER-4925). Install 3.9.4 or later."
    if numbers < _OLDEST_DEST:
        return "which is not known to be safe here. Install 3.8.5+ or 3.9.4+."
    if any(numbers[:2] < parse(each)[:2] for each in source_versions):
        return "which is older than the source's. Upgrade it."
    return None


def counts_observers(version: str) -> bool:
    """Whether its new leader counts observers towards the quorum for an epoch (ZOOKEEPER-2959)."""
    numbers = parse(version)
    return numbers <= (3, 4, 12) or (3, 5) <= numbers <= (3, 5, 3)


def lacks_bulk_reads(version: str) -> bool:
    """A vendor's build may give no number, and is then tried."""
    return (3,) <= parse(version) < (3, 6)


def kafka_session_timeout_ms(version: tuple[int, ...]) -> int:
    """Kafka 2.5, which is Confluent's 5.5, raised the default. No Kafka from 4.0 on uses ZooKeeper."""
    return USUAL_SESSION_TIMEOUT_MS if (2, 5) <= version < (4, 0) or version >= (5, 5) else 6000
