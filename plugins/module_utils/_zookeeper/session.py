"""A session with ZooKeeper. This package alone uses kazoo, which reaches a host only with the call."""

from __future__ import annotations

import logging
import socket
import ssl
import time
from collections import deque
from contextlib import contextmanager
from typing import Any, Callable, Collection, Iterable, Iterator, Optional, Sequence, Tuple

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._core.zxid import opened_by, unsigned
from . import access
from .pace import Pace

# A znode's data and its stat, or None if there is no such znode.
Node = Optional[Tuple[bytes, Any]]

TIMEOUT_SECONDS = 10
# A source works for our walks for a quarter of the time at most.
SOURCES_REST = 3

_IN_FLIGHT = 200
_LEAST_DIAL_SECONDS = 1
_SASL, _SASL_ROUNDS = 102, 3
_CREDENTIALS = "zk_migration_sasl_user and zk_migration_sasl_password"


class Session:
    """Reads with a timeout on each call, and `MigrationError` for each failure. Paths include the chroot."""

    def __init__(self, client: Any, where: str, pace: Pace) -> None:
        self.client = client
        self.where = where
        self.pace = pace
        self.states: list[str] = []
        client.add_listener(lambda _: self.states.append(client.client_state))
        self.reads_in_bulk: bool | None = None  # until it has been tried
        self.watched = 0  # how many znodes the server holds our watches on, at most

    @property
    def id(self) -> int:
        return unsigned(self.client.client_id[0])

    @property
    def endpoint(self) -> Endpoint:
        """Of the server that gave this session."""
        return Endpoint(*self.client.handler.dialled)

    @property
    def last_zxid(self) -> int:
        """Where the server stood at its last answer."""
        return int(self.client.last_zxid)

    def sync(self) -> float:
        """Have this server catch up with its leader. Returns the seconds that it took."""
        began = time.monotonic()
        self.result(self.client.sync_async("/"), "/")
        return time.monotonic() - began

    def send(self, request: object) -> Any:
        """Make a request that kazoo does not offer, and return what `result` takes."""
        self.client._call(request, pending := self.client.handler.async_result())
        return pending

    def get(self, path: str) -> Node:
        return next(self.get_all([path]))

    def get_all(self, paths: Iterable[str]) -> Iterator[Node]:
        return map(_as_node, self.pipeline(self.client.get_async, paths))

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
        from kazoo.exceptions import KazooException, NoAuthError, NoNodeError, SessionClosedRequireSaslError

        try:
            return pending.get(timeout=TIMEOUT_SECONDS)
        except NoNodeError:
            return None
        except NoAuthError:
            raise Forbidden(
                f"The ACL of {path} on {self.where} keeps us out. Give us the brokers' identity: {_CREDENTIALS}, or "
                "their TLS certificate. Or set zk_migration_digest."
            ) from None
        except (KazooException, self.client.handler.timeout_exception) as error:
            if "AUTH_FAILED" in self.states or isinstance(error, SessionClosedRequireSaslError):
                raise MigrationError(
                    f"{self.where} refuses our SASL login, or wants one. Correct {_CREDENTIALS}, or the Server "
                    "section of its JAAS file."
                ) from None
            raise Unavailable(f"ZooKeeper at {self.where} did not answer ({type(error).__name__}).") from None


def _as_node(answer: Any) -> Node:
    """kazoo gives None for data that was never set."""
    return (answer[0] or b"", answer[1]) if answer else None


class Unavailable(MigrationError):
    """ZooKeeper did not answer, and may well the next time."""


class Forbidden(MigrationError):
    """An ACL is in the way."""


@contextmanager
def connect(
    endpoints: Sequence[Endpoint], timeout: float = TIMEOUT_SECONDS, *, with_digest: bool = True, rest: float = 0
) -> Iterator[Session]:
    """Open a session on the first of these servers that gives one. `rest` is that of its `Pace`."""
    from kazoo.client import KazooClient

    if not endpoints:
        raise Unavailable("No ZooKeeper server is serving. Start them, or see their logs.")
    logging.getLogger("kazoo").addHandler(logging.NullHandler())
    where, ours = ",".join(map(str, endpoints)), access.current()
    sasl = {"mechanism": "DIGEST-MD5", "username": ours.sasl_user, "password": ours.sasl_password}
    client = KazooClient(
        where,
        TIMEOUT_SECONDS,
        handler=_handler(max(_LEAST_DIAL_SECONDS, timeout / len(endpoints))),
        connection_retry={"max_tries": -1, "delay": 0.05, "max_delay": 0.5},
        randomize_hosts=False,
        auth_data=[("digest", ours.digest)] if ours.digest and with_digest else None,
        sasl_options=sasl if ours.sasl_user else None,
    )
    _end_endless_logins(client._connection)
    session = Session(client, where, Pace(rest))
    try:
        if not client.start_async().wait(timeout) and not session.states:
            raise Unavailable(f"ZooKeeper at {where} gave no session within {timeout:.0f} s.")
        yield session
    finally:
        client.stop()
        client.close()


def refuse_if_dest(source: Session, dest_ids: Collection[int]) -> None:
    """A name for the source can come to mean the dest. A session's id tells which server opened it."""
    if opened_by(source.id) in dest_ids:
        raise MigrationError(f"{source.where} leads to a dest, not to the source. Name the source's own servers.")


def _end_endless_logins(connection: Any) -> None:
    """A server that has no SASL answers each step with nothing, and kazoo would ask it again for ever."""
    from kazoo.exceptions import AuthFailedError

    submit = connection._submit

    def counting(request: Any, timeout: float, xid: int | None = None) -> None:
        if request.type == _SASL and xid and xid > _SASL_ROUNDS:
            raise AuthFailedError
        submit(request, timeout, xid)

    connection._submit = counting


def _handler(dial_seconds: float) -> Any:
    from kazoo.handlers.threading import SequentialThreadingHandler

    class Handler(SequentialThreadingHandler):  # type: ignore[misc]
        def create_connection(self, address: tuple[str, int], hostname: str, timeout: float, **_: Any) -> socket.socket:
            """kazoo's own TLS wants the key in a file, and trusts the system's authorities as well."""
            # With kazoo's timeout, a first server that drops packets would use up the time for them all.
            link = socket.create_connection(address, min(timeout, dial_seconds))
            link.settimeout(timeout)
            self.dialled = hostname, address[1]
            return access.current().secure(link, hostname)

        def select(self, readers: list[Any], *others: Any) -> Any:
            """An answer that TLS has already decrypted does not wake select, and kazoo would miss it."""
            waiting = [link for link in readers if isinstance(link, ssl.SSLSocket) and link.pending()]
            return (waiting, [], []) if waiting else super().select(readers, *others)

    return Handler()
