"""A dest, as a step on the controller works on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Callable, TypeVar, cast

from .._host.layouts import ZOOKEEPER, Overrides
from .._run.run import Run
from .server import Dest, with_dest

if TYPE_CHECKING:
    from typing import Concatenate, ParamSpec

    P = ParamSpec("P")

T = TypeVar("T")


class RemoteDest:
    def __init__(self, run: Run, overrides: Overrides | None = None) -> None:
        self.run = run
        self._overrides = overrides or run.settings.overrides(ZOOKEEPER)

    def call(self, function: Callable[Concatenate[Dest, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a function on the host, with the server that is found there as its first argument."""
        return cast(T, self.run.call_zookeeper(with_dest, self._overrides, function, *args, **kwargs))
