"""How long a cutover may take before its undo would come too late.

A client pings every third of its session timeout, so the source may expire a broker two thirds of it
after the cut. By then an observer must have restarted, and the broker must have found it.
"""

from __future__ import annotations

import math

from .plan import CutoverPlan

# The Java client sleeps up to a second before each try, and a second more after a round.
_RECONNECT_SECONDS = 2.2
_MARGIN_SECONDS = 1.0
# A restart that counts has more log to replay than the one that was timed.
_RESTART_ALLOWANCE = 1.5

# How long a survey waits for the source to elect a leader, and for its observers to follow.
ELECTION_SECONDS = 5

SHORTEST_TIMER_SECONDS = 2.0
LONGEST_TIMER_SECONDS = 5.0


def expiry_seconds(session_timeout_ms: int) -> float:
    return session_timeout_ms / 1000 * 2 / 3


def undo_timer(session_timeout_ms: int, restart_seconds: float) -> float:
    """Seconds from blocking the clients until a guard gives up. A gate that passes takes a fraction of it."""
    return min(LONGEST_TIMER_SECONDS, expiry_seconds(session_timeout_ms) - _undo_seconds(restart_seconds))


def needed_session_timeout_ms(restart_seconds: float) -> int:
    return (math.floor((SHORTEST_TIMER_SECONDS + _undo_seconds(restart_seconds)) * 3 / 2) + 1) * 1000


def start_patience(restart_seconds: float) -> float:
    """Seconds after which a server that was started and does not serve counts as failed."""
    return max(15.0, 5 * restart_seconds)


def standby_seconds(restart_seconds: float) -> float:
    """About how long it takes until the standby is frozen. Three dests need two turns, and so do five."""
    return 2 * (restart_seconds + _MARGIN_SECONDS)


def standby_patience(plan: CutoverPlan) -> float:
    """Seconds for which the others wait on a voter that is starting. Its own guard gives up first, and says why."""
    return plan["patience_seconds"] + _MARGIN_SECONDS


def move_seconds(plan: CutoverPlan) -> float:
    """Seconds from the standby's first block until every broker must be on a holder, lest an undo come too late.

    A broker may try each standby first, with a second's sleep each. A short timer lends its margin to that.
    """
    return max(plan["timer_seconds"], plan["standby_size"] + _MARGIN_SECONDS / 2)


def _undo_seconds(restart_seconds: float) -> float:
    return _RESTART_ALLOWANCE * restart_seconds + _RECONNECT_SECONDS + _MARGIN_SECONDS
