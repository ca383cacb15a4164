"""What a change to a config looks like to the user."""

from __future__ import annotations

from typing import NamedTuple

from .._model.properties import Properties, format_line


class Result(NamedTuple):
    changed: bool
    diff: dict[str, str]

    @classmethod
    def of(cls, changed: bool, before: Properties, after: Properties) -> Result:
        """Shows only the settings that differ, which are ours: the lines around them may hold passwords."""
        old, new = before.values, after.values

        def lines(shown: dict[str, str], other: dict[str, str]) -> str:
            return "".join(format_line(key, value) + "\n" for key, value in shown.items() if other.get(key) != value)

        return cls(changed, {"before": lines(old, new), "after": lines(new, old)})
