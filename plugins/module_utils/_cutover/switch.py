"""The protocol's steps on one dest. A guard takes them in the window, and a later run to settle it."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Callable

from .._core.errors import MigrationError
from .._dest.config import DestConfig, is_voter
from .._dest.server import START_SECONDS, Dest
from .._host import files
from .._zookeeper import first_write, four_letters
from . import fence, firewall, settlement
from .attempt import Attempt
from .plan import CutoverPlan, place_of, standby_of
from .protocol import Role, Step

_FORMS = ("voter", "observer")


class Switch:
    """Each step may be taken again, and needs no disk space once `stage` has run."""

    def __init__(self, dest: Dest, plan: CutoverPlan) -> None:
        self.dest = dest
        self.plan = plan
        self.server = next(server for server in plan["dest_servers"] if server["id"] == dest.myid())
        self.place = place_of(plan, self.server)
        self.standby = standby_of(plan)
        self._config = dest.install.config
        self._is_started = False

    @cached_property
    def fence(self) -> firewall.Rules:
        return firewall.planned_fence(self.plan, (self.server["quorum_port"], self.server["election_port"]))

    def stage(self) -> None:
        """Write both forms of zoo.cfg beside it."""
        config = DestConfig(self.dest)
        for form, event in zip(_FORMS, (config.last("armed"), config.last("configured"))):
            if event and not files.staged_path(self._config, form).exists():
                files.stage(self._config, bytes(config.having(event["settings"])), form)

    def unstage(self) -> None:
        for form in _FORMS:
            files.staged_path(self._config, form).unlink(missing_ok=True)

    def take(self, step: Step) -> None:
        if step is Step.SEVER:
            firewall.put_up(self.fence)
        elif step is Step.HIDE_MYID:
            self.dest.hide_myid()
        elif step is Step.SHOW_MYID:
            self.dest.show_myid()
        elif step is Step.STOP or (step is Step.STOP_VOTER and is_voter(self.dest)):
            self.dest.stop()
            self._is_started = False
        elif step is Step.START and not self._is_started:
            self._start()
            self._is_started = True
        elif step is Step.THAW:
            self._is_started = self.dest.thaw()
        elif step is Step.SET_DATA_ASIDE and not is_voter(self.dest):
            # What it has with a voter's config is the new ensemble's.
            self._start_afresh()
        elif step is Step.VOTER_CONFIG and not is_voter(self.dest):
            files.activate(self._config, "voter")
        elif step is Step.OBSERVER_CONFIG and is_voter(self.dest):
            if Attempt(self.dest).has_raised_epoch():
                # The source turns away an observer with a higher epoch, or takes the epoch on at its next election.
                self.dest.move_data_aside("voter")
            files.activate(self._config, "observer")
        elif step is Step.ADMIT_CLIENTS:
            firewall.take_down(fence.CLIENTS)
        elif step is Step.RECONNECT:
            firewall.take_down(fence.FENCE)

    def confirm(self, outcome: str, elapsed: Callable[[], float | None] = lambda: None) -> None:
        """Journal that the attempt is over once the server serves, or else why it does not."""
        try:
            self._await_service(outcome)
        except MigrationError as error:
            self.dest.journal.record("failed", trouble=str(error))
        else:
            seconds = elapsed()
            if outcome == settlement.PROMOTED and self.place.role is Role.STANDBY:
                # Until the first transaction, a follower turns away the clients that saw more on a holder.
                first_write.attempt(self.dest.local_endpoint)
            self.finish(outcome, seconds)

    def _await_service(self, outcome: str) -> None:
        """Wait until the server serves in the role that this outcome gives it."""
        if outcome == settlement.UNDONE and self.plan.get("source_is_lost"):
            return  # An observer has no leader to serve from.
        modes = four_letters.VOTER_MODES if outcome == settlement.PROMOTED else ("observer",)

        # Twice: a process that a supervisor launched while myid was hidden can pass for a start, and then exit.
        for is_retry in (False, True):
            if is_retry:
                self._start()
            if self.dest.await_mode(modes, self.plan["patience_seconds"]):
                return
            if self.dest.install.process():
                raise MigrationError("ZooKeeper runs but does not serve")
        raise MigrationError("ZooKeeper does not start")

    def _start_afresh(self) -> None:
        """A holder has transactions that the standby lacks, and would win the election with them."""
        self.dest.stop()
        if moved := self.dest.move_data_aside("holder"):
            self.dest.journal.record("emptied", data=moved)
        # With db.autocreate=false an empty server votes only if it finds this file. Any server deletes it as it starts.
        (self.dest.data_log_dir / "initialize").touch()

    def _start(self) -> None:
        self.dest.start(max(START_SECONDS, self.plan["patience_seconds"]))

    def finish(self, outcome: str, seconds: float | None) -> None:
        self.unstage()
        with suppress(OSError):
            self.dest.journal.record("finished", outcome=outcome, seconds=seconds)
