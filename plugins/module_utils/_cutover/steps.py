"""Phase 3 on the controller: arming the guards, settling what they leave open, the seal and the proof."""

from __future__ import annotations

import secrets
from contextlib import suppress
from typing import Callable, TypeVar, cast

from .._core.archive import LIBRARY, zipped
from .._core.errors import MigrationError
from .._core.zxid import to_hex
from .._dest.remote import RemoteDest
from .._dest.server import Dest
from .._host.layouts import ZOOKEEPER
from .._run.run import CHANGED, STATE_DIRS, Note, Result, Run, Unreachable
from .._run.steps import HAS_OPEN_CUTOVER
from . import firewall, newest_copy, settle
from . import seal as sealing
from .arm import arm_guard, await_guard
from .plan import AttemptFacts, Cutover, CutoverPlan, standby_of
from .settlement import PROMOTED, UNDONE
from .verify import Search, prove

CUTOVER: Note[Cutover] = Note("cutover")
# Made anew for each attempt. With it the guards know each other.
KEY: Note[str] = Note("key")
OUTCOMES: Note[str | None] = Note("outcomes")
# Where each dest stood after each step of settling. The next step goes by those of the one before.
WATCHED: Note[AttemptFacts] = Note("watched")
HALTED: Note[AttemptFacts] = Note("halted")
DECIDED: Note[AttemptFacts] = Note("decided")
# In which this run has halted each dest.
ROUNDS: Note[int | None] = Note("rounds")
# With the source lost: where each dest's copy ends, and the pieces of the newest.
LAST_ZXIDS: Note[int] = Note("last-zxids")
PIECES: Note[list[newest_copy.Piece]] = Note("pieces")

T = TypeVar("T")
# The guard is a program that needs only the standard library.
_GUARD = "from zk_migration._cutover.guard_main import main\n\nmain()\n"


def read_last_zxid(run: Run) -> None:
    run.keep(LAST_ZXIDS, RemoteDest(run).call(Dest.last_zxid))


def fetch_newest_copy(run: Run) -> None:
    newest, behind = _compare_copies(run)
    if run.host != newest:
        return
    if not (zxid := run.own(LAST_ZXIDS)):
        raise MigrationError("No dest has a copy of the source's data, so there is nothing to promote.")
    others = f"It goes to {', '.join(behind)}." if behind else "All the others end there too."
    run.say(f"{newest} has the newest copy, which ends at zxid {to_hex(zxid)}. {others}")
    run.share(PIECES, pieces := RemoteDest(run).call(newest_copy.pieces) if behind and not run.check_mode else [])
    for number, piece in enumerate(pieces):
        run.share(_content(number), run.call(newest_copy.read, piece))


def give_newest_copy(run: Run) -> Result:
    newest, behind = _compare_copies(run)
    if run.host in behind and not run.check_mode:
        RemoteDest(run).call(newest_copy.make_room, newest)
        for number, piece in enumerate(run.shared(PIECES)):
            RemoteDest(run).call(newest_copy.write, piece, run.shared(_content(number)))
    return {"changed": run.host in behind}


def arm(run: Run) -> Result:
    cutover = run.shared(CUTOVER)
    if cutover.plan and not cutover.is_promoted and run.host == run.play_hosts[0]:
        run.say(_described(cutover.plan))
    if not (cutover.is_promoted or run.check_mode):
        # The others' guards undo the attempt by themselves.
        with suppress(Unreachable):
            _take(run, arm_guard, cutover.plan, run.shared(KEY), zipped(LIBRARY, _GUARD), run.forks)
    return {"changed": not cutover.is_promoted}


def take_stock(run: Run) -> Result:
    """Tell the playbook whether an attempt is still open, and how many more it may make after an undo."""
    for note in (WATCHED, HALTED, DECIDED, ROUNDS):
        run.forget(note)
    run.share(KEY, secrets.token_hex())
    is_undone = UNDONE in run.kept(OUTCOMES).values()
    retries = range(2, run.settings.cutover_attempts + 1) if is_undone else ()
    return {"is_open": any(run.kept(HAS_OPEN_CUTOVER).values()), "retries": list(retries)}


def watch(run: Run) -> None:
    _settle(run, WATCHED, await_guard)
    # A guard may have been at work since the last survey.
    run.share(CHANGED, None)


def halt(run: Run) -> Result:
    round_ = _settle(run, HALTED, settle.halt, list(run.kept(WATCHED).values()))
    run.keep(ROUNDS, round_)
    return {"changed": round_ is not None}


def decide(run: Run) -> Result:
    return {"changed": bool(_settle(run, DECIDED, settle.decide, list(run.kept(HALTED).values()), run.own(ROUNDS)))}


def carry_out(run: Run) -> Result:
    return {"changed": bool(_settle(run, None, settle.carry_out, list(run.kept(DECIDED).values())))}


def confirm(run: Run) -> Result:
    return {"changed": bool(_settle(run, None, settle.confirm))}


def restore_fence(run: Run) -> Result | None:
    cutover = run.shared(CUTOVER)
    if (plan := cutover.plan) and (own_ports := cutover.to_fence.get(run.host)):
        with suppress(Unreachable):
            return {"changed": run.call(firewall.restore_fence, plan, own_ports, check_mode=run.check_mode)}
    return None


def seal(run: Run) -> Result:
    cutover, done = run.shared(CUTOVER), None
    has_gone_through = cutover.is_promoted or PROMOTED in run.kept(OUTCOMES).values()
    if has_gone_through and run.settings.seal and not cutover.is_without_source:
        state_dir = run.kept(STATE_DIRS)[run.host]
        if done := run.call_zookeeper(sealing.apply, cutover.ensembles, state_dir, check_mode=run.check_mode):
            run.say(done)
    elif has_gone_through and not run.check_mode:
        run.call_zookeeper(sealing.prove_write, cutover.ensembles)
    return {"changed": bool(done)}


def verify(run: Run) -> Result:
    cutover = run.shared(CUTOVER)
    run.say(proof := run.call_zookeeper(prove, cutover, run.settings, Search.under(cutover.ensembles.chroot)))
    return {"proof": proof}


def _described(plan: CutoverPlan) -> str:
    standby = " and ".join(server["host"] for server in standby_of(plan))
    first = f"restarts {standby} as voters first, while the rest serve Kafka"
    return f"Attempt {plan['attempt']} {first if standby else 'restarts all the dests at once'}, as {plan['reason']}."


def _compare_copies(run: Run) -> tuple[str, list[str]]:
    """The dest with the newest copy, and those that are behind it."""
    zxids = run.kept(LAST_ZXIDS)
    newest = max(zxids, key=zxids.__getitem__)
    return newest, [host for host, zxid in zxids.items() if zxid < zxids[newest]]


def _content(number: int) -> Note[str]:
    return Note(f"piece-{number}")


def _settle(run: Run, note: Note[AttemptFacts] | None, step: Callable[..., T], *args: object) -> T | None:
    """One dest in trouble must not keep the others from serving. The survey that follows reports it."""
    if step is await_guard or any(not each["finished"] for each in run.kept(WATCHED).values()):
        try:
            return _take(run, step, *args, note=note)
        except MigrationError as error:
            run.say(f"[{run.host}] is left out: {error}")
    return None


def _take(run: Run, step: Callable[..., T], *args: object, note: Note[AttemptFacts] | None = None) -> T | None:
    if not (answer := run.call_zookeeper(settle.take, run.settings.overrides(ZOOKEEPER), step, *args)):
        return None
    result, attempt = answer
    run.keep(HAS_OPEN_CUTOVER, not attempt["finished"])
    run.keep(OUTCOMES, attempt["outcome"])
    if note:
        run.keep(note, attempt)
    return cast(T, result)
