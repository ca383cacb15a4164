"""Waiting on a condition, and handing a long wait back to the controller to show."""

from __future__ import annotations

import time
from typing import Any, Callable, TypeVar

T = TypeVar("T")

# How long one call of a module waits before it reports what for.
SLICE_SECONDS = 10


class StillWaiting(Exception):
    """Ends a module's call. Its action plugin shows the message, and calls again with `resume`."""

    def __init__(self, message: str, *, changed: bool = False, **resume: Any) -> None:
        super().__init__(message)
        self.changed = changed
        self.resume = resume


def poll(probe: Callable[[], T], timeout: float, interval: float = 0.05) -> T:
    """Return the probe's first true answer, or its last one when the time is up."""
    deadline = time.monotonic() + timeout
    while not (answer := probe()) and time.monotonic() < deadline:
        time.sleep(interval)
    return answer
