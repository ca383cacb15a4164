"""Leaving a server to its other clients for most of the time."""

from __future__ import annotations

import time
from contextlib import contextmanager
from typing import Iterator

from .._host.waiting import Clock

# One pause of the server's, as for garbage collection, says little about its load.
_LONGEST_REST_SECONDS = 3


class Pace:
    """After each turn the server rests for a multiple of the time that it took, so a busy one gets fewer."""

    def __init__(self, rest: float, clock: Clock = time) -> None:
        self._rest, self._clock = rest, clock
        self._next_turn = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        if (wait := self._next_turn - self._clock.monotonic()) > 0:
            self._clock.sleep(wait)
        began = self._clock.monotonic()
        yield
        ended = self._clock.monotonic()
        self._next_turn = ended + min(self._rest * (ended - began), _LONGEST_REST_SECONDS)
