"""A session with ZooKeeper. This package alone uses kazoo, which reaches a host only with the call."""

from __future__ import annotations

import logging
from collections import deque
from contextlib import contextmanager
from typing import Any, Callable, Iterable, Iterator, Sequence

from .._model.endpoints import Endpoint
from .._model.errors import MigrationError

TIMEOUT_SECONDS = 10

_IN_FLIGHT = 200


class Session:
    """Reads with a timeout on each call, and `MigrationError` for each failure. Paths include the chroot."""

    def __init__(self, client: Any, where: str) -> None:
        self.client = client
        self.where = where

    @property
    def id(self) -> int:
        return int(self.client.client_id[0])

    @property
    def last_zxid(self) -> int:
        """Where the server stood at its last answer."""
        return int(self.client.last_zxid)

    def sync(self) -> None:
        """Have this server catch up with its leader."""
        self.result(self.client.sync_async("/"), "/")

    def get(self, path: str) -> tuple[bytes, Any] | None:
        """A znode's data and stat, or None if there is no such znode."""
        return next(self.get_all([path]))

    def get_all(self, paths: Iterable[str]) -> Iterator[tuple[bytes, Any] | None]:
        for answer in self.pipeline(self.client.get_async, paths):
            yield answer and (answer[0] or b"", answer[1])

    def children(self, path: str) -> list[str]:
        return self.result(self.client.get_children_async(path), path) or []

    def pipeline(self, request: Callable[[str], Any], paths: Iterable[str]) -> Iterator[Any]:
        """Make one of kazoo's asynchronous requests for each path, and yield the results in order."""
        pending: deque[tuple[Any, str]] = deque()
        for path in paths:
            pending.append((request(path), path))
            if len(pending) >= _IN_FLIGHT:
                yield self.result(*pending.popleft())
        while pending:
            yield self.result(*pending.popleft())

    def result(self, pending: Any, path: str) -> Any:
        """The result of an asynchronous request, or None if there is no such znode."""
        from kazoo.exceptions import KazooException, NoAuthError, NoNodeError

        try:
            return pending.get(timeout=TIMEOUT_SECONDS)
        except NoNodeError:
            return None
        except NoAuthError:
            raise MigrationError(
                f"The ACL of {path} on {self.where} wants credentials, and this version takes none."
            ) from None
        except (KazooException, self.client.handler.timeout_exception) as error:
            raise Unavailable(f"ZooKeeper at {self.where} did not answer ({type(error).__name__}).") from None


class Unavailable(MigrationError):
    """ZooKeeper did not answer, and may well the next time."""


@contextmanager
def connect(endpoints: Sequence[Endpoint], timeout: float = TIMEOUT_SECONDS) -> Iterator[Session]:
    """Open a session on the first of these servers that gives one."""
    from kazoo.client import KazooClient

    logging.getLogger("kazoo").addHandler(logging.NullHandler())
    where = ",".join(map(str, endpoints))
    retry = {"max_tries": -1, "delay": 0.05, "max_delay": 0.5}
    client = KazooClient(where, TIMEOUT_SECONDS, connection_retry=retry, randomize_hosts=False)
    try:
        client.start(timeout)
    except client.handler.timeout_exception:
        raise Unavailable(f"ZooKeeper at {where} gave no session within {timeout:.0f} s.") from None
    try:
        yield Session(client, where)
    finally:
        client.stop()
        client.close()
