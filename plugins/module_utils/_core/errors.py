"""The one error that users are meant to read, and how messages list things."""

from __future__ import annotations

from typing import Callable, Iterable, Sequence, TypeVar

T = TypeVar("T")
_SHOWN = 5


class MigrationError(Exception):
    """A refusal or a failure, whose text names the cause and, where there is one, the fix."""


def refuse_for(reasons: Iterable[str], headline: str) -> None:
    """Fail with all of these at once, if there are any."""
    if listed := list(reasons):
        raise MigrationError("\n- ".join([headline, *listed]))


def or_problem(ask: Callable[[], T]) -> T | str:
    """For a check that may fail without ending the run, so that all troubles can be listed at once."""
    try:
        return ask()
    except MigrationError as error:
        return str(error)


def some_of(items: Sequence[object]) -> str:
    more = f" and {len(items) - _SHOWN} more" if len(items) > _SHOWN else ""
    return ", ".join(map(str, items[:_SHOWN])) + more
