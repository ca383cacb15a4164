"""The line that says where a roll stands."""

from __future__ import annotations

from .roll_types import Plan
from .wording import some_of


def progress_line(plan: Plan, index: int, began: float, now: float) -> str:
    """For the time when the batch with this index, which began then, is in flight."""
    batches = plan["batches"]
    done, left = sum(map(len, batches[:index])), sum(map(len, batches[index + 1 :]))
    line = f"{done} done, {len(batches[index])} in flight ({some_of(batches[index])}), {left} left"
    if index:
        usual = (began - plan["id"]) / index
        line += f", about {_duration(usual * (len(batches) - index) - min(usual, now - began))} to go"
    return line + "."


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
