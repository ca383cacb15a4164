"""Walking a tree of znodes in batches, over as many calls as it takes."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Any, Callable, Iterable, Iterator, Mapping, Sequence

from .._host.waiting import Stopwatch, duration
from . import bulk, watches
from .session import Session

# A guess, for the size of a list of children.
_NAME_BYTES = 64


@dataclass
class Walk:
    roots: list[str]
    left: list[str]  # the znodes yet to be seen, with all under them
    znodes: int = 0
    total: int | None = None
    began: Stopwatch = field(default_factory=Stopwatch)

    def go_on(
        self, source: Session, copy: Session, visit: Callable[[list[str]], Iterable[str]], seconds: float
    ) -> None:
        """Until it is complete, has had this much time, or needs a new session on the source.

        `visit` is given each batch, parents before their children, and returns the znodes that follow from it.
        """
        deadline = time.monotonic() + seconds
        self.began.seconds()
        while paths := self.left[-bulk.PATHS_PER_REQUEST :]:
            self.left[-len(paths) :] = visit(paths)
            if self.left and (time.monotonic() > deadline or source.watched >= watches.MOST_PER_SESSION):
                self.total = self.total or bulk.count_under(copy, self.roots)
                return

    def __str__(self) -> str:
        if not self.total or not 0 < self.znodes < self.total:
            return f"{self.znodes:,} znodes done"
        to_go = self.began.seconds() * (self.total - self.znodes) / self.znodes
        return f"{self.znodes:,} of {self.total:,} znodes done, and about {duration(to_go)} to go"


def stats_under(session: Session, roots: Sequence[str]) -> Iterator[dict[str, Any]]:
    left = list(roots)
    while paths := left[-bulk.PATHS_PER_REQUEST :]:
        yield (stats := stats_of(session, paths))
        left[-len(paths) :] = below(session, stats)


def stats_of(session: Session, paths: Sequence[str], most_at_once: int = bulk.PATHS_PER_REQUEST) -> dict[str, Any]:
    """Of those that exist."""
    return {path: node[1] for path, node in zip(paths, bulk.nodes_of(session, paths, most_at_once)) if node}


def below(session: Session, stats: Mapping[str, Any]) -> list[str]:
    """The children of those that have any."""
    sizes = {path: stat.numChildren * _NAME_BYTES for path, stat in stats.items() if stat.numChildren}
    return [path for part in bulk.within_limit(sizes, sizes.values()) for path in children(session, part)]


def children(session: Session, parents: Sequence[str]) -> list[str]:
    listings = bulk.listings(session, parents)
    paths = (f"{parent.rstrip('/')}/{name}" for parent, names in zip(parents, listings) for name in names or ())
    # Each server keeps its own /zookeeper.
    return [path for path in paths if path != "/zookeeper"]
