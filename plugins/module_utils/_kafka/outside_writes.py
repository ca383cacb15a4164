"""Writes that no broker makes, found by the znodes' stats where the logs that showed them are gone."""

from __future__ import annotations

from typing import Sequence

from .._zookeeper.subtree import KAFKA_TOP_LEVEL
from .._zookeeper.walk import children, stats_under
from .metadata import Metadata

# Brokers only read these, or delete them once they have done what they ask.
_WRITTEN_BY_CLIENTS = ("/consumers", "/admin/reassign_partitions", "/admin/preferred_replica_election")


def within(metadata: Metadata, stretches: Sequence[Sequence[int]]) -> dict[str, int]:
    """The zxid, by path, of each that lies strictly inside one of these stretches."""
    session, chroot = metadata.session, metadata.chroot
    if not stretches:
        return {}
    roots = [chroot + path for path in _WRITTEN_BY_CLIENTS]
    if chroot:
        roots += [path for path in children(session, [chroot]) if path[len(chroot) :] not in KAFKA_TOP_LEVEL]
    return {
        path: stat.mzxid
        for stats in stats_under(session, roots)
        for path, stat in stats.items()
        if any(low < stat.mzxid < high for low, high in stretches)
    }
