"""The transactions that the standby misses, and whether the new ensemble can do without them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Callable, Collection, Iterable

from .._core.errors import MigrationError
from .._core.zxid import epoch_of, opened_by, to_hex
from .._zookeeper.subtree import Subtree

if TYPE_CHECKING:
    from .._zookeeper.txnlog.records import Transaction


class Tail:
    """It is harmless only if each zxid is there, and is another tenant's, made through the source."""

    def __init__(self, after: int, kafka: Subtree, dest_ids: Collection[int]) -> None:
        self.reached = after
        self._kafka, self._dest_ids = kafka, dest_ids
        self._sessions: set[int] = set()
        self._harm: str | None = None

    def extend(self, logged_after: Callable[[int], Iterable[Transaction]]) -> None:
        try:
            for transaction in logged_after(self.reached):
                self._harm = self._harm or self._harm_in(transaction)
                self._sessions.add(transaction.session)
                self.reached = transaction.zxid
        except MigrationError as error:
            self._harm = self._harm or f"the log could not be followed ({str(error).rstrip('.')})"

    def harm(self, mark: int, clients: Collection[int]) -> str | None:
        """What has happened that must not be dropped. `clients` are the sessions that were seen on any dest."""
        if self._harm:
            return self._harm
        if epoch_of(mark) != epoch_of(self.reached):
            return "the source elected a leader"
        # Before 3.6 the end of a session names no znode. Phase 3 has seen to it that only the dests' clients own any.
        for session in self._sessions:
            if opened_by(session) in self._dest_ids or session in clients:
                return f"session {to_hex(session)}, a client of the dests, began, wrote or ended"
        return None

    def _harm_in(self, transaction: Transaction) -> str | None:
        if epoch_of(transaction.zxid) != epoch_of(self.reached):
            return "the source elected a leader"
        if transaction.zxid != self.reached + 1:
            return f"the log skipped zxid {to_hex(self.reached + 1)}"
        kafkas = (path for path in transaction.paths if path in self._kafka or self._kafka.is_below(path))
        return next((f"a client wrote {path}" for path in kafkas), None)
