"""The gate before a cutover: every dest is an observer whose copy of the subtree is the source's."""

from __future__ import annotations

import time
from contextlib import ExitStack
from typing import Any, Collection, Iterator, Mapping, Sequence

from .._client.compare import Comparison, compare
from .._client.session import Session, Unavailable, connect, refuse_if_dest
from .._host import four_letters, network
from .._host.waiting import SLICE_SECONDS, StillWaiting
from .._model.endpoints import Endpoint
from .._model.errors import MigrationError
from .._model.subtree import Subtree
from .._model.zxid import epoch_of, from_hex, opened_by, to_hex

_LAG_SECONDS = 1
_ELECTION_SECONDS = 60


def check_logs(logged: Mapping[str, str], mark: str) -> None:
    if behind := {name: zxid for name, zxid in logged.items() if from_hex(zxid) < from_hex(mark)}:
        ends = ", ".join(f"{name} at {zxid}" for name, zxid in behind.items())
        raise MigrationError(
            f"The source had reached {mark}, and a log read since then ends before that: {ends}. "
            "That host lags, or has syncEnabled=false. Check its disk, its network and its JVM flags."
        )


def check_copies(
    source: Sequence[Endpoint],
    dests: Sequence[Endpoint],
    subtree: Subtree,
    server_ids: Collection[int] | None,
    resume: Mapping[str, Any],
) -> Comparison:
    """With `server_ids`, every ephemeral znode must belong to a session that one of those servers opened."""
    left, znodes = resume.get("left") or [root or "/" for root in subtree.roots], resume.get("znodes", 0)
    comparison = Comparison(list(left), znodes)
    try:
        lagging = _compare_a_slice(source, dests, comparison)
    except Unavailable as silence:
        since = resume.get("silent_since", time.time())
        if time.time() - since > _ELECTION_SECONDS:
            raise MigrationError(
                f"{silence} See whether the source has a leader, and the dests can reach it. Then run again."
            ) from None
        time.sleep(1)
        raise StillWaiting(f"{silence} Waiting for it.", left=left, znodes=znodes, silent_since=since) from None
    if comparison.differences:
        raise MigrationError(
            " ".join(comparison.differences[:10]) + " That copy is not the source's: on that host stop ZooKeeper, "
            "move version-2 aside, and run --tags phase1."
        )
    if not comparison.znodes:
        raise MigrationError(f"The source has nothing under {', '.join(subtree.roots)}. Check the chroot.")
    if lagging:
        raise MigrationError(f"{', '.join(lagging)} took over {_LAG_SECONDS} s to catch up. Check disk and network.")
    for owner, path in comparison.ephemerals.items():
        if server_ids is not None and opened_by(owner) not in server_ids:
            raise MigrationError(
                f"Session {to_hex(owner)} holds {path} through the source. Point that client at the dest, or stop it."
            )
    if comparison.left:
        raise StillWaiting(f"{comparison.znodes} znodes compared", left=comparison.left, znodes=comparison.znodes)
    return comparison


def _compare_a_slice(source: Sequence[Endpoint], dests: Sequence[Endpoint], comparison: Comparison) -> list[str]:
    """Returns the dests that lag. An observer does not serve while the source elects a leader."""
    for dest, answer in four_letters.srvr_all(dests).items():
        if not answer and not network.connection_error(dest):
            raise Unavailable(f"{dest} is not serving, as during an election on the source.")
        if not answer or answer["mode"] != "observer":
            raise MigrationError(f"{dest} is not serving as an observer. Run --tags phase1.")
    with ExitStack() as stack:
        original = stack.enter_context(connect(source))
        copies = [stack.enter_context(connect([dest])) for dest in dests]
        for session in (original, *copies):
            session.sync()
        refuse_if_dest(original, [opened_by(copy.id) for copy in copies])
        epoch = epoch_of(original.last_zxid)
        compare(original, copies, comparison, SLICE_SECONDS)
        lagging = list(_lagging(copies))
        original.sync()
        if epoch_of(original.last_zxid) != epoch:
            raise Unavailable("The source has elected a leader.")
    return lagging


def _lagging(copies: Sequence[Session]) -> Iterator[str]:
    for copy in copies:
        began = time.monotonic()
        copy.sync()
        if time.monotonic() - began > _LAG_SECONDS:
            yield copy.where
