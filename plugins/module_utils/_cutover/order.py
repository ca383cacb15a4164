"""Whether the next attempt has a standby, or restarts every dest in the window."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from . import timing
from .plan import Cause

# How much of a dest's log is looked at for writes to Kafka's subtree.
HORIZON_SECONDS = 600
MOST_WRITES = 1000

_SPOILED_ATTEMPTS = 2


class Order(NamedTuple):
    has_standby: bool
    reason: str


def choose(attempt: int, causes: Mapping[int, Cause], write_ages: Sequence[float], restart_seconds: float) -> Order:
    """`causes` has those of earlier undos, by attempt. `write_ages` are in seconds, the newest write's first."""
    if causes and causes[max(causes)] == "voter":
        # Only a standby finds such a failure while Kafka is still served.
        return Order(True, f"a voter did not start in attempt {max(causes)}")
    if all(causes.get(attempt - back) == "writes" for back in range(1, _SPOILED_ATTEMPTS + 1)):
        return Order(False, f"writes spoiled the last {_SPOILED_ATTEMPTS} attempts")
    needed = timing.standby_seconds(restart_seconds)
    if _longest_pause(write_ages, 2 * needed) >= needed:
        return Order(True, "Kafka's znodes are seldom written")
    return Order(False, f"Kafka's znodes have not lately gone {needed:.0f} s without a write")


def _longest_pause(ages: Sequence[float], within: float) -> float:
    """With a look back of twice the pause that is needed, one write alone never hides it."""
    known = ages[-1] if len(ages) >= MOST_WRITES else HORIZON_SECONDS
    moments = [min(age, within) for age in (0, *ages, known)]
    return max(older - newer for newer, older in zip(moments, moments[1:]))
