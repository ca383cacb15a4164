"""How messages name many things."""

from __future__ import annotations

from typing import Sequence

_SHOWN = 5


def some_of(items: Sequence[object]) -> str:
    more = f" and {len(items) - _SHOWN} more" if len(items) > _SHOWN else ""
    return ", ".join(map(str, items[:_SHOWN])) + more
