"""What the load saw. Times are seconds since the epoch, on the clock that all hosts share."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class TenantReport:
    writes: int
    rate: float
    session_lost: bool
    connected: bool
    """A client learns that its session expired only when it reconnects, so look at this too."""


@dataclass(frozen=True)
class ModeSpan:
    host: str
    mode: str | None
    """None while the client gets no answer."""
    start: float
    end: float


@dataclass(frozen=True)
class DestReport:
    writes: dict[str, list[tuple[float, str]]]
    """For each dest, the time and path of every acknowledged write."""
    syncs: list[float]
    """When each was answered."""
    stopped: float
    modes: list[ModeSpan]

    @property
    def paths(self) -> list[str]:
        return [path for writes in self.writes.values() for _, path in writes]

    @property
    def longest_gap(self) -> float:
        """The window as clients see it. An outage that lasted until the writers stopped counts."""
        return self._longest[0]

    @property
    def longest_gap_start(self) -> float:
        return self._longest[1]

    @property
    def _longest(self) -> tuple[float, float]:
        times = sorted([self.stopped, *self.syncs, *(when for writes in self.writes.values() for when, _ in writes)])
        return max((later - earlier, earlier) for earlier, later in pairwise(times))

    @property
    def split_brain(self) -> list[tuple[ModeSpan, ModeSpan]]:
        """Each observer and voter that served at the same moment."""
        observers = [span for span in self.modes if span.mode == "observer"]
        voters = [span for span in self.modes if span.mode not in (None, "observer")]
        return [
            (observer, voter)
            for observer in observers
            for voter in voters
            if observer.start <= voter.end and voter.start <= observer.end
        ]


@dataclass(frozen=True)
class LoadReport:
    sent: int
    acknowledged: int
    consumed: int
    lost: list[int]
    """The numbers of messages that were acknowledged and never consumed."""
    tenant: TenantReport
    dest: DestReport | None
    """None unless the dest writer was running."""
