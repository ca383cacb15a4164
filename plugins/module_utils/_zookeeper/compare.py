"""Walking a subtree on the source and on its copies, side by side.

The copies do most of the work. They list the children, as a parent's stat counts them, and they show every ACL to
each other. A znode that is not the same everywhere at first sight gets a closer look, as it may be being written.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, ContextManager, Mapping, Sequence

from . import bulk, burst
from .proven import Proven
from .replica import Interval, Znode, difference
from .session import Session
from .walk import Walk, below, children

# Data and ACL come in separate answers, so a write between them can spoil one look.
_LOOKS = 3
_SUSPECTS_AT_ONCE = 100


@dataclass
class Comparison(Walk):
    differences: list[str] = field(default_factory=list)
    ephemerals: dict[int, str] = field(default_factory=dict)  # one path of each owner


@dataclass
class Comparer:
    source: Session
    copies: Sequence[Session]
    result: Comparison
    # The copies were made from the source's leader, and a follower's stats can be wrong (ZOOKEEPER-3125).
    leader: Callable[[], ContextManager[Session]]
    proven: Proven | None = None
    _acls_shown: set[bytes] = field(default_factory=set)

    def go_on(self, seconds: float) -> None:
        """It ends with the first batch that differs."""
        for session in (self.source, *self.copies):
            bulk.try_out(session)
        self.result.go_on(self.source, self.copies[0], self._compare, seconds)

    def _compare(self, paths: list[str]) -> list[str]:
        if self.result.differences:
            return []
        alike, suspects = self._first_look(paths)
        originals = self._closer_look(suspects)
        if self.result.differences:
            return []
        stats = {**alike, **originals}
        self.result.znodes += len(stats)
        self.result.ephemerals.update(
            {each.ephemeralOwner: path for path, each in stats.items() if each.ephemeralOwner}
        )
        # The count of a busy parent's children proves nothing, so each server is asked for their names.
        busy = [path for path, stat in originals.items() if stat.cversion or stat.numChildren]
        named = {path for session in (self.source, *self.copies) for path in children(session, busy)}
        return [*below(self.copies[0], alike), *sorted(named)]

    def _first_look(self, paths: list[str]) -> tuple[dict[str, Any], list[str]]:
        """The stats of those that are the same everywhere, and the paths of the others."""
        acls: dict[str, burst.Reply] = {}
        sizes = []
        for path, *replies in zip(paths, *_at_once(burst.ask_acls, self.copies, paths)):
            if replies.count(replies[0]) == len(replies) and (stat := replies[0].stat):
                acls[path] = replies[0]
                sizes.append(stat.dataLength)
            elif not self.result.differences:
                self._note_refusals(path, replies)
        alike: dict[str, Any] = {}
        for part in bulk.within_limit(acls, sizes):
            rows = zip(part, *_at_once(bulk.ask, self.copies, part))
            alike.update(
                self._on_source({path: row[0] for path, *row in rows if row[0] and row.count(row[0]) == len(row)})
            )
        for path in self._acls_in_doubt({path: acls[path] for path in alike}):
            del alike[path]
        return alike, [path for path in paths if path not in alike]

    def _note_refusals(self, path: str, replies: Sequence[burst.Reply]) -> None:
        for copy in (copy for copy, reply in zip(self.copies, replies) if reply.is_refused):
            self.source.get(path)  # which fails if it is our identity that is wrong
            self.result.differences.append(f"On {copy.where}, {path} cannot be read, so its ACL differs or is lost.")

    def _on_source(self, copied: Mapping[str, Any]) -> dict[str, Any]:
        """The stats of those of these znodes that the source has too."""
        source, floor = self.source, self.source.last_zxid
        proven = None if source.reads_in_bulk else self.proven
        # The roots are always read, and so show that this is the source that was walked.
        unchanged = proven.unchanged(source, copied).difference(self.result.roots) if proven else set()
        asked = [path for path in copied if path not in unchanged]
        others = {path for path, node in zip(asked, bulk.read(source, asked)) if node != copied[path]}
        same = {path: node for path, node in copied.items() if path not in others}
        if proven:
            proven.add(same, floor)
        return {path: node[1] for path, node in same.items()}

    def _acls_in_doubt(self, acls: Mapping[str, burst.Reply]) -> list[str]:
        """The source shows one znode with each ACL, or all of them if there is no second copy to go by.

        With equal stats, an ACL differs only if a server's table of them has gone wrong in a snapshot
        (ZOOKEEPER-3306). That strikes the znodes made during that snapshot, and the dests join one at a time.
        """
        asked = []
        for path, reply in acls.items():
            if len(self.copies) == 1 or reply.packed_acl not in self._acls_shown:
                self._acls_shown.add(reply.packed_acl)
                asked.append(path)
        shown = bulk.acls(self.source, asked)
        return [path for path, original in zip(asked, shown) if not original or original[0] != acls[path].acl]

    def _closer_look(self, suspects: list[str]) -> dict[str, Any]:
        """Returns the source's stats."""
        stats: dict[str, Any] = {}
        while (some := suspects[:_SUSPECTS_AT_ONCE]) and not self.result.differences:
            suspects = suspects[len(some) :]
            originals, found = _look(self.source, self.copies, some)
            if found:
                with self.leader() as leader:
                    _, found = _look(leader, self.copies, list(found))
            self.result.differences += [each for differences in found.values() for each in differences]
            stats.update({path: node.stat for path, node in originals.items() if node})
        return stats


def _look(
    source: Session, copies: Sequence[Session], paths: list[str]
) -> tuple[dict[str, Znode | None], dict[str, list[str]]]:
    """The source's znodes, and by path the differences that no write meanwhile explains."""
    originals: dict[str, Znode | None] = {}
    found: dict[str, list[str]] = {}
    for _ in range(_LOOKS):
        source.sync()
        floor, before = source.last_zxid, _read(source, paths)
        for copy in copies:
            copy.sync()
        copied = [_read(copy, paths) for copy in copies]
        source.sync()
        originals.update(zip(paths, _read(source, paths)))
        during, found = Interval(floor, source.last_zxid), {}
        for copy, nodes in zip(copies, copied):
            for path, first, node in zip(paths, before, nodes):
                if how := difference(first, node, originals[path], during):
                    found.setdefault(path, []).append(f"On {copy.where}, {path} {how}.")
        if not (paths := list(found)):
            break
    return originals, found


def _read(session: Session, paths: Sequence[str]) -> list[Znode | None]:
    """The ACLs come first, as their stats give the sizes."""
    acls = bulk.acls(session, paths)
    parts = bulk.within_limit(paths, (acl[1].dataLength if acl else 0 for acl in acls))
    nodes = [node for part in parts for node in bulk.read(session, part)]
    return [Znode(node[0], node[1], acl[0]) if node and acl else None for node, acl in zip(nodes, acls)]


def _at_once(
    ask: Callable[[Session, Sequence[str]], Callable[[], list[Any]]], sessions: Sequence[Session], paths: Sequence[str]
) -> list[list[Any]]:
    return [collect() for collect in [ask(session, paths) for session in sessions]]
