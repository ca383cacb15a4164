"""Walking a tree of znodes in pipelined batches."""

from __future__ import annotations

from typing import Any, Iterable, Iterator, Sequence

from .session import Session

# With two requests a znode: kazoo can block for good with many more in flight on a lost connection.
BATCH = 100


def stats_under(session: Session, roots: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Each znode's stat, a batch at a time, parents before their children."""
    stack = list(roots)
    for paths in batches(stack):
        stats = {path: stat for path, stat in zip(paths, session.pipeline(session.client.exists_async, paths)) if stat}
        stack += children(session, [path for path, stat in stats.items() if stat.numChildren])
        yield stats


def batches(stack: list[str]) -> Iterator[list[str]]:
    """Empty a stack of paths, to which the caller may add as it goes."""
    while stack:
        batch = stack[-BATCH:]
        del stack[-BATCH:]
        yield batch


def children(session: Session, parents: Sequence[str]) -> list[str]:
    listings = session.pipeline(session.client.get_children_async, parents)
    paths = (f"{parent.rstrip('/')}/{name}" for parent, names in zip(parents, listings) for name in names or ())
    # Each server keeps its own /zookeeper.
    return [path for path in paths if path != "/zookeeper"]
