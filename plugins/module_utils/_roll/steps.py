"""The rolling restart, on the controller. roles/rolling_restart takes these steps in this order."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Callable, TypeVar, cast

from .._core.errors import MigrationError, or_problem, refuse_for, some_of
from .._host.layouts import KAFKA
from .._host.waiting import Stopwatch
from .._run.run import STATE_DIRS, Note, Result, Run
from .._run.settings import Settings
from .edit import Change, as_kafka_spells
from .monitor import Batch, Timers, plan_roll, with_batch
from .plan import Plan, progress_line
from .report import BrokerReport
from .restart import Restart, take
from .start import await_registration, did_not_register, start_if_prompt, start_once_gone
from .types import BatchOutcome, Clearance, ClearedBroker, Move, Request

T = TypeVar("T")

# From phase 2 or a rollback. The roll by itself has none.
MOVE: Note[Move] = Note("move")
# Each broker's own, or why it gave none.
REPORTS: Note[BrokerReport | str] = Note("roll-reports")
REQUEST: Note[Request] = Note("roll-request")
PLAN: Note[Plan] = Note("roll-plan")
PROGRESS: Note[Progress] = Note("roll-progress")
# The hosts whose broker was slow to stop, and why each that was started must be the last.
STOPPING: Note[bool] = Note("stopping")
FAILURES: Note[str | None] = Note("failures")
# The hosts that could not ask ZooKeeper whether their broker has registered.
UNSEEN: Note[bool] = Note("unseen")

_FRESH_CLEARANCE_SECONDS = 2
# For a broker that has dropped out after its host saw it register.
_DROPPED_OUT_SECONDS = 10


@dataclass(frozen=True)
class Progress:
    probe: str
    began: float
    batch: int = 0
    batch_began: float = 0
    clearance: Clearance = field(default_factory=dict)
    outcome: BatchOutcome | None = None  # of the last wait for a batch
    outcome_at: float = 0
    left: list[str] | None = None  # for a later run, once this one is over


def inspect(run: Run) -> None:
    """The plan reports every host's trouble at once, unless the host is excused."""
    if run.host in run.groups.get(run.settings.broker_group, ()):
        run.keep(STATE_DIRS, run.settings.state_dir)
        run.keep(REPORTS, or_problem(lambda: _on_broker(run, BrokerReport)))


def request(run: Run, *, has_every_broker: bool = True) -> Result:
    settings, move = run.settings, run.shared_if_any(MOVE)
    if not run.groups.get(group := settings.broker_group):
        raise MigrationError(
            f"The inventory has no hosts in a group {group}. Add them, or set zk_migration_broker_group."
        )
    brokers, silent = run.answers(REPORTS, group)
    for name, limit in (("max_parallel", settings.roll_max_parallel), ("max_brokers", settings.roll_max_brokers)):
        if limit is not None and limit < 1:
            raise MigrationError(f"zk_migration_roll_{name} must be 1 or more, not {limit}.")
    for name, paths in _hooks(settings).items():
        if paths and not os.path.isfile(paths[0]):
            raise MigrationError(f"There is no file {paths[0]}. Correct zk_migration_roll_{name}_tasks.")
    if not brokers:
        refuse_for((f"{host}: {reason}" for host, reason in silent.items()), "No broker could be inspected.")
    # The config of one that is down or half restarted may be the very thing that is wrong.
    doubts = {host: (each.started_at is None, each.is_interrupted, each.is_stale) for host, each in brokers.items()}
    probe = move.probe if move else min(doubts, key=doubts.__getitem__)
    zookeeper, state_dir = move.zookeeper if move else brokers[probe].connect, run.kept(STATE_DIRS)[probe]
    run.share(REQUEST, Request(brokers, silent, settings, move, zookeeper, state_dir, has_every_broker))
    return {"probe": probe}


def plan(run: Run) -> Result:
    asked, batches = run.shared(REQUEST), []
    if not asked.move or asked.move.hosts or any(each.is_interrupted for each in asked.brokers.values()):
        run.share(PLAN, planned := run.call_zookeeper(plan_roll, asked, check_mode=run.check_mode))
        batches = planned.batches
        if len(batches) > 1 and not run.check_mode:
            planned.lines.append(f"To stop after the current batch, create {asked.state_dir}/roll/stop on this host.")
        run.say(f"[{run.host}] " + "\n".join(planned.lines))
    run.share(PROGRESS, Progress(run.host, time.time()))
    due = [] if run.check_mode else batches
    hosts = [host for batch in due for host in batch]
    return {"changed": due != batches, "batches": {"hosts": hosts or ["!all"], "sizes": list(map(len, due)) or [1]}}


def begin_batch(run: Run) -> Result:
    """Tell the playbook which files of tasks this batch goes through."""
    progress, batches, move = run.shared(PROGRESS), run.shared(PLAN).batches, run.shared_if_any(MOVE)
    if progress.left is not None:
        return {"task_files": ["end.yml"]}
    index = next(number for number, batch in enumerate(batches) if run.host in batch)
    _advance(run, batch=index, batch_began=time.time())
    before, edit, after = _hooks(run.settings).values()
    task_files = [*before, *(edit and ["edit.yml"]), "restart.yml", *after, *["end.yml"] * (run.host in batches[-1])]
    settings = {host: move.settings[host] for host in batches[index]} if move else {}
    return {"probe": progress.probe, "task_files": task_files, "edit_tasks": edit, "settings": settings}


def clear(run: Run) -> None:
    progress = run.shared(PROGRESS)
    is_fresh = time.time() - progress.outcome_at < _FRESH_CLEARANCE_SECONDS
    ahead = progress.outcome.next_clearance if progress.outcome and is_fresh else None
    _advance(run, clearance=ahead or _on_probe(run, Batch.clear), outcome=None)
    run.forget(FAILURES)
    run.say(f"[{run.host}] {_progress_line(run)}".strip())


def back_up(run: Run) -> Result:
    """Before the user's tasks edit the config."""
    is_due = run.host not in run.shared(PLAN).already_restarted
    if is_due:
        _on_broker(run, Restart.prepare)
    return {"changed": is_due, "is_due": is_due}


def stop(run: Run) -> Result:
    plan = run.shared(PLAN)
    if run.host in plan.already_restarted:
        return {"changed": _on_broker(run, Restart.note_restarted)}
    # Such a broker is started only because it is excused, and keeps the new config if that fails.
    was_down = run.host in plan.excused_down and not cast(BrokerReport, run.own(REPORTS)).is_interrupted
    details = {"roll": plan.roll, "excused": run.settings.excuses.listed, "was_down": was_down}
    _on_broker(run, Restart.stop, details)
    return {"changed": True}


def start(run: Run) -> Result:
    has_started = _on_broker(run, start_if_prompt, _cleared(run))
    run.keep(STOPPING, not has_started)
    return {"changed": has_started}


def start_slow(run: Run) -> Result:
    if is_stopping := run.own(STOPPING):
        _on_broker(run, start_once_gone, _cleared(run), Stopwatch())
    return {"changed": bool(is_stopping)}


def await_batch(run: Run) -> None:
    progress, plan = run.shared(PROGRESS), run.shared(PLAN)
    failures = " ".join(f"{host}: {text}" for host, text in run.kept(FAILURES).items() if text)
    # The user's tasks may change the cluster, so the next batch's check must come after them.
    outcome = _on_probe(run, Batch.back, progress.clearance, failures, not any(_hooks(run.settings).values()))
    _advance(run, outcome=outcome, outcome_at=time.time())
    if outcome.is_over:
        done, later = plan.batches[: progress.batch + 1], plan.batches[progress.batch + 1 :]
        left = [*(host for batch in later for host in batch), *plan.left_over]
        verdict = f"Brokers restarted: {sum(map(len, done))}, in {time.time() - progress.began:.0f} s."
        if left:
            verdict += f" The roll stopped early, as asked, with {len(left)} left. Run again to go on."
        run.say("\n".join([f"[{run.host}] {verdict}", *outcome.notes]))
        _advance(run, left=left)


def watch(run: Run) -> None:
    if run.host in _late(run):
        run.keep(UNSEEN, not _on_broker(run, await_registration, _cleared(run), Stopwatch()))


def await_late(run: Run) -> None:
    began = time.monotonic()
    while late := _late(run):
        is_unseen = any(map(run.kept(UNSEEN).get, late))
        if time.monotonic() - began > (run.settings.roll_start_timeout if is_unseen else _DROPPED_OUT_SECONDS):
            dropped_out = MigrationError(f"{some_of(late)} has dropped out again. Look at its log, then run again.")
            raise did_not_register(late) if is_unseen else dropped_out
        await_batch(run)


def rescue(run: Run) -> Result:
    """Undo an edit that led to no restart, and start a broker that is left stopped or has exited since its start."""
    has_exited = run.host in _late(run) and _on_broker(run, Restart.watch)
    return {"changed": has_exited or _on_broker(run, Restart.revive)}


def give_up(run: Run) -> None:
    raise MigrationError("The roll has stopped, for the reason above. Mend that, and run again.")


def restart_alone(run: Run) -> bool:
    """All the steps for this host's broker, once it has been inspected. Returns whether it needed them."""
    request(run, has_every_broker=False)
    if run.host not in (planned := plan(run))["batches"]["hosts"]:
        return bool(planned["changed"])
    try:
        for step in (begin_batch, clear, stop, start, start_slow, await_batch, watch, await_late):
            step(run)
    except MigrationError:
        with suppress(MigrationError):
            rescue(run)
        raise
    return True


def _change(run: Run) -> Change:
    given, by_others = run.settings.with_secrets(), bool(run.settings.roll_edit_tasks)
    if move := run.shared_if_any(MOVE):
        return Change(move.settings.get(run.host, {}), move.revert, by_others)
    # Only the module kafka_rolling_restart offers a revert.
    return Change(as_kafka_spells(given["roll_settings"]), given.get("roll_revert", False), by_others)


def _on_broker(run: Run, step: Callable[..., T], *args: Any) -> T:
    # Only these need credentials, so that no trouble with them can keep a broker from being started again.
    call = run.call_zookeeper if step in (start_if_prompt, start_once_gone, await_registration) else run.call
    run.progress = partial(_progress_line, run)
    result, failure = call(take, run.settings.overrides(KAFKA), _change(run), run.settings, step, *args)
    run.keep(FAILURES, failure)
    return result


def _on_probe(run: Run, step: Callable[..., T], *args: object) -> T:
    run.progress = partial(_progress_line, run)
    batch = run.shared(PROGRESS).batch
    return run.call_zookeeper(with_batch, run.shared(PLAN), batch, run.settings, Timers(), step, *args)


def _advance(run: Run, **changes: Any) -> None:
    run.share(PROGRESS, replace(run.shared(PROGRESS), **changes))


def _progress_line(run: Run) -> str:
    now, batches = run.shared(PROGRESS), run.shared(PLAN).batches
    return progress_line(batches, now.batch, now.batch_began - now.began, time.time() - now.batch_began) + " "


def _late(run: Run) -> list[str]:
    outcome = run.shared(PROGRESS).outcome
    return outcome.late if outcome else []


def _cleared(run: Run) -> ClearedBroker:
    """By itself, the roll has each host ask the ZooKeeper that its own broker names."""
    cleared, own = run.shared(PROGRESS).clearance[run.host], cast(BrokerReport, run.own(REPORTS))
    return cleared if run.shared_if_any(MOVE) else replace(cleared, zookeeper=own.connect)


def _hooks(settings: Settings) -> dict[str, list[str]]:
    paths = {"before": settings.roll_before_tasks, "edit": settings.roll_edit_tasks, "after": settings.roll_after_tasks}
    return {name: [os.path.abspath(path)] if path else [] for name, path in paths.items()}
