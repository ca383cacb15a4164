"""Waiting on a condition, and handing a long wait back to the controller to show."""

from __future__ import annotations

import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Protocol, TypeVar

T = TypeVar("T")

# How long one call on a host waits before it reports what for.
SLICE_SECONDS = 10


class Clock(Protocol):
    """The `time` module, or a test's stand-in for it."""

    def time(self) -> float: ...
    def monotonic(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


class StillWaiting(Exception):
    """Ends a call. The controller shows the message and calls again, with `progress` as the argument of its type."""

    def __init__(self, message: str, progress: object = None) -> None:
        super().__init__(message)
        self.progress = progress


@dataclass
class Stopwatch:
    """Times a wait over all the calls that it takes, by the host's own clock."""

    since: float | None = None
    fewest: float = math.inf

    def seconds(self, clock: Clock = time, left: float = math.inf) -> float:
        """Since the first look, or since the last at which less was `left` than ever before."""
        if self.since is None or left < self.fewest:
            self.since, self.fewest = clock.time(), left
        return clock.time() - self.since


def at_once(function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    """The answer for each item, so that their waits overlap."""
    with ThreadPoolExecutor(max_workers=32) as pool:
        return list(pool.map(function, items))


def poll(probe: Callable[[], T], timeout: float, interval: float = 0.05, clock: Clock = time) -> T:
    """Return the probe's first true answer, or its last one when the time is up."""
    deadline = clock.monotonic() + timeout
    while not (answer := probe()) and clock.monotonic() < deadline:
        clock.sleep(interval)
    return answer


def wait_for(
    awaited: Callable[[], str | None], progress: object = None, interval: float = 0.05, clock: Clock = time
) -> None:
    """Return once `awaited` names nothing. It sets the wait's limit too, by raising an error."""
    slice_ends = clock.monotonic() + SLICE_SECONDS
    while what := awaited():
        if clock.monotonic() > slice_ends:
            raise StillWaiting(f"Waiting for {what}.", progress)
        clock.sleep(interval)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
