"""Walking a tree of znodes in pipelined batches."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Iterator, Sequence

from .session import Session

# With two requests a znode: kazoo can block for good with many more in flight on a lost connection.
BATCH = 100


def walk(session: Session, left: list[str], read: Callable[[list[str]], dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The stats that `read` gives for each batch of znodes, parents before their children.

    `left` always holds the roots of all that is still to come, so a later walk can go on from it.
    """
    while paths := left[-BATCH:]:
        stats = read(paths)
        left[-BATCH:] = children(session, [path for path, stat in stats.items() if stat.numChildren])
        yield stats


def stats_under(session: Session, roots: Iterable[str]) -> Iterator[dict[str, Any]]:
    def read(paths: list[str]) -> dict[str, Any]:
        return {path: stat for path, stat in zip(paths, session.pipeline(session.client.exists_async, paths)) if stat}

    return walk(session, list(roots), read)


def children(session: Session, parents: Sequence[str]) -> list[str]:
    listings = session.pipeline(session.client.get_children_async, parents)
    paths = (f"{parent.rstrip('/')}/{name}" for parent, names in zip(parents, listings) for name in names or ())
    # Each server keeps its own /zookeeper.
    return [path for path in paths if path != "/zookeeper"]
