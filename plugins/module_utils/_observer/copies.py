"""The check that every dest is an observer whose copy of the subtree is the source's."""

from __future__ import annotations

import time
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import Mapping

from .._core.errors import MigrationError
from .._core.zxid import epoch_of, opened_by, to_hex
from .._host import network
from .._host.journal import Journal
from .._host.layouts import ZOOKEEPER
from .._host.waiting import SLICE_SECONDS, Stopwatch, wait_for
from .._run.run import Run
from .._zookeeper import four_letters
from .._zookeeper.compare import Comparer, Comparison
from .._zookeeper.ensemble import Ensembles, for_reading
from .._zookeeper.proven import Proven
from .._zookeeper.session import SOURCES_REST, Unavailable, connect, refuse_if_dest
from .._zookeeper.subtree import Subtree

_LAG_SECONDS = 1
_LONGEST_SILENCE_SECONDS = 60


@dataclass
class Progress:
    comparison: Comparison
    silence: Stopwatch = field(default_factory=Stopwatch)


def check_logs(logged: Mapping[str, int], mark: int) -> None:
    if ends := ", ".join(f"{name} at {to_hex(zxid)}" for name, zxid in logged.items() if zxid < mark):
        raise MigrationError(
            f"The source had reached {to_hex(mark)}, and a log read since then ends before that: {ends}. "
            "That host lags, or has syncEnabled=false. Check its disk, its network and its JVM flags."
        )


def compare_copies(run: Run, ensembles: Ensembles, *, with_owners: bool, state_dir: str | None = None) -> int:
    """What an old source has shown is kept in the `state_dir` of this host."""
    roots = [root or "/" for root in Subtree.of_kafka(ensembles.chroot).roots]
    args = ensembles, Progress(Comparison(roots, roots)), state_dir
    znodes = run.call_zookeeper(check_copies, *args, with_owners=with_owners, check_mode=run.check_mode)
    run.say(f"{znodes} znodes on each of {len(ensembles.dests)} dests equal the source's.")
    return znodes


def check_copies(
    ensembles: Ensembles, progress: Progress, state_dir: str | None, *, with_owners: bool, check_mode: bool
) -> int:
    """Returns the number of znodes. `with_owners`, each ephemeral one must belong to a session that a dest opened."""
    proven = Proven(Journal(state_dir, ZOOKEEPER.role).directory / "compared.json") if state_dir else None

    def awaited() -> str | None:
        # A slice in which the source has elected a leader does not count.
        comparison = deepcopy(progress.comparison)
        try:
            _compare_a_slice(ensembles, comparison, proven)
        except Unavailable as silence:
            if progress.silence.seconds() > _LONGEST_SILENCE_SECONDS:
                raise MigrationError(
                    f"{silence} See whether the source has a leader, and the dests can reach it. Then run again."
                ) from None
            time.sleep(1)
            return f"ZooKeeper: {str(silence).rstrip('.')}"
        for owner, path in comparison.ephemerals.items():
            if with_owners and opened_by(owner) not in ensembles.dest_ids:
                fix = "Point that client at the dest, or stop it."
                raise MigrationError(f"Session {to_hex(owner)} holds {path} through the source. {fix}")
        progress.comparison, progress.silence = comparison, Stopwatch()
        return f"the comparison, with {comparison}" if comparison.left else None

    try:
        wait_for(awaited, progress, interval=0)
    finally:
        if proven and not check_mode:
            proven.save()
    return progress.comparison.znodes


def _compare_a_slice(ensembles: Ensembles, comparison: Comparison, proven: Proven | None) -> None:
    """An observer does not serve while the source elects a leader."""
    for dest, answer in four_letters.srvr_all(ensembles.dests).items():
        if not answer and not network.connection_error(dest):
            raise Unavailable(f"{dest} is not serving, as during an election on the source.")
        if not answer or answer["mode"] != "observer":
            raise MigrationError(f"{dest} is not serving as an observer. Run --tags phase1.")
    answers = four_letters.srvr_all(ensembles.source)
    leaders = [endpoint for endpoint, answer in answers.items() if answer and answer["mode"] == "leader"]
    with ExitStack() as stack:
        original = stack.enter_context(connect(for_reading(answers), rest=SOURCES_REST))
        copies = [stack.enter_context(connect([dest])) for dest in ensembles.dests]
        for session in (original, *copies):
            session.sync()
        refuse_if_dest(original, [opened_by(copy.id) for copy in copies])
        epoch = epoch_of(original.last_zxid)
        leader = partial(connect, leaders or [original.endpoint], rest=SOURCES_REST)
        Comparer(original, copies, comparison, leader, proven).go_on(SLICE_SECONDS)
        lagging = [copy.where for copy in copies if copy.sync() > _LAG_SECONDS]
        original.sync()
        if epoch_of(original.last_zxid) != epoch:
            raise Unavailable("The source has elected a leader.")
    if comparison.differences:
        raise MigrationError(
            " ".join(comparison.differences[:10]) + " That copy is not the source's: on that host stop ZooKeeper, "
            "move version-2 aside, and run --tags phase1."
        )
    if not comparison.znodes:
        raise MigrationError(f"The source has nothing of Kafka's under {ensembles.chroot or '/'}. Check the chroot.")
    if lagging:
        raise MigrationError(f"{', '.join(lagging)} took over {_LAG_SECONDS} s to catch up. Check disk and network.")
