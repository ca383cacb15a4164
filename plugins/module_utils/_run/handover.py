"""The one hand-over between the controller and a host: a call of a typed function, and its answer, as JSON.

Facts, dataclasses, named tuples, sets and integer keys arrive as what they were, so mypy's view of a call holds there.
"""

from __future__ import annotations

import importlib
import json
from dataclasses import dataclass, fields, is_dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Callable, cast

from .._core.errors import MigrationError
from .._core.facts import Facts

if TYPE_CHECKING:
    from .._zookeeper.access import Access

PACKAGE = __name__.rsplit(".", 2)[0]
_CONTAINERS: dict[str, Callable[[Any], Any]] = {"dict": dict, "set": set, "tuple": tuple}


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    credentials: Access | None = None
    run_id: str | None = None  # with which it holds the host's lock
    is_last: bool = False  # and then lets go of it


def encode(value: object) -> str:
    return json.dumps(_tagged(value))


def decode(text: str, *, is_from_controller: bool = False) -> Any:
    """Only the controller may name a function. A host's answer holds nothing but data."""

    def untagged(tagged: dict[str, Any]) -> Any:
        [(tag, items)] = tagged.items()
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](items)
        module, _, name = tag.partition(":")
        named: Any = attrgetter(name)(importlib.import_module(f"{PACKAGE}.{module}"))
        if items is None and is_from_controller:
            return named
        if items is not None and isinstance(named, type) and issubclass(named, Facts):
            vars(facts := object.__new__(named)).update(items)
            return facts
        if items is not None and (is_dataclass(named) or hasattr(named, "_fields")):
            return cast(Any, named)(*items)
        raise MigrationError(f"The host's answer names {tag}, which is no data.")

    return json.loads(text, object_hook=untagged)


def _tagged(value: Any) -> Any:
    """Each JSON object has one key, which says what to make of the list under it. A function or a class has none."""
    if callable(value):
        return {_name(value): None}
    if isinstance(value, Facts):
        return {_name(type(value)): [[key, _tagged(each)] for key, each in vars(value).items() if key[0] != "_"]}
    if is_dataclass(value):
        return {_name(type(value)): [_tagged(getattr(value, each.name)) for each in fields(value)]}
    if isinstance(value, dict):
        return {"dict": [list(map(_tagged, item)) for item in value.items()]}
    if isinstance(value, (set, tuple)):
        return {_name(type(value)) if hasattr(value, "_fields") else type(value).__name__: list(map(_tagged, value))}
    return list(map(_tagged, value)) if isinstance(value, list) else value


def _name(named: Any) -> str:
    return f"{named.__module__[len(PACKAGE) + 1 :]}:{named.__qualname__}"
