"""The guard of a dest that restarts as a voter before the window, and waits there frozen."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress

from .._core.errors import MigrationError
from .._dest.server import LAUNCH_SECONDS
from .._host import commands
from .._host.processes import Process
from .._host.waiting import poll
from .._zookeeper import access, four_letters
from . import firewall, timing
from .guard import Guard
from .mesh import Sighting
from .protocol import BEFORE_READY, State, Step

# A JVM's first TLS handshakes are slow.
_WARM_UP_HANDSHAKES = 10
_WARM_UP_SECONDS = 1
_EPOCH_POLL_SECONDS = 0.005
_SPARE_BYTES = 1 << 20


class Standby(Guard):
    _voter: Process | None = None

    def _arm(self, key: bytes, timeout: float) -> None:
        super()._arm(key, timeout)
        others = [server for server in self._plan["dest_servers"] if server != self._switch.server]
        # A holder answers a vote with the source's leader and config, which would restart the election here.
        self._isolation = firewall.with_election_closed(self._block, self._switch.server, others)

    def _may_go_on(self) -> bool:
        if self._state is State.LOADING:
            return not self._trouble and self._has_loaded()
        if self._state is State.FROZEN:
            self._require_frozen()
            self._require_room()
            # The standby's own blocks came first, and the window begins with the first holder's.
            self._window_began = next(iter(self._mesh.moments(State.DRAINED)[self._place.standby_size :]), None)
        return super()._may_go_on()

    def _deadline(self) -> float:
        if self._state is State.ARMED or self._window_began is not None:
            return super()._deadline()
        last_progress = self._mesh.moments(*BEFORE_READY)[-1]
        if len(self._mesh.moments(State.FROZEN)) < self._place.standby_size:
            return last_progress + timing.standby_patience(self._plan)
        # A holder's guard may be stuck in the middle of its block, before it has told anyone.
        brokers_moved = self._mesh.moments(State.DRAINED)[0] + timing.move_seconds(self._plan)
        return max(last_progress, brokers_moved) + self._plan["timer_seconds"]

    def _take(self, step: Step, state: State) -> None:
        if step is Step.START and state is State.LOADING:
            self._started_at = time.monotonic()
            try:
                super()._take(step, state)
            except MigrationError as error:
                raise self._voter_failure(f"could not be started as a voter: {error}") from None
        elif step is Step.FREEZE and self._voter:
            self._voter.freeze()
            self._require_frozen()
        elif step is Step.OPEN_ELECTION_PORT:
            firewall.put_up_anew(self._block)
        elif step is Step.CHECK_FROZEN:
            self._require_frozen()
            if self._dest.store.accepted_epoch() != self._epoch:
                raise MigrationError("ZooKeeper took part in an election before its time")
        elif step is Step.ADMIT_CLIENTS and state is State.PROMOTED:
            # Clients that knock in vain take CPU from the election, above all with TLS.
            poll(self._has_left_election, self._deadline() - time.monotonic(), _EPOCH_POLL_SECONDS)
            # It has nothing more to say, and the holders take this as their cue to start.
            self._mesh.hang_up()
            super()._take(step, state)
        else:
            super()._take(step, state)

    def _block_clients(self) -> None:
        self._mesh.tell_of(Sighting.ON_STANDBY, self._dest.sessions())
        firewall.put_up_anew(self._isolation)

    def _check(self) -> None:
        """The holders vouch for all that follows the end of this log."""
        self._dest.store.sync()
        self._zxid, self._epoch = self._dest.store.last_zxid(), self._dest.store.accepted_epoch()
        self._require_rules(self._isolation, self._fence)

    def _has_loaded(self) -> bool:
        """A server listens on its election port once it has loaded its tree."""
        self._voter = self._voter or self._dest.install.process()
        seconds, patience = time.monotonic() - self._started_at, self._plan["patience_seconds"]
        if self._voter and self._voter.listens_on(self._switch.server["election_port"]):
            self._warm_up(self._voter)
            return True
        may_yet_appear = not self._voter and (seconds < LAUNCH_SECONDS or self._dest.install.service.is_starting())
        if not (may_yet_appear or (self._voter and self._voter.is_alive())):
            raise self._voter_failure("exited when it was started as a voter. Its log says why")
        if seconds > patience:
            raise self._voter_failure(f"had not opened its election port {patience:.0f} s after its start as a voter")
        return False

    def _warm_up(self, voter: Process) -> None:
        """Let it do now what it would otherwise do in the window. It is idle once it waits for votes."""
        for _ in range(_WARM_UP_HANDSHAKES if access.current().uses_tls else 1):
            four_letters.srvr(self._probed, through=self._probe())
        # The tree that it has just loaded is in the young generation, and the next collection would copy it all.
        with suppress(MigrationError):
            commands.collect_garbage(voter, self._plan["patience_seconds"] / 3)
        poll(voter.is_idle, _WARM_UP_SECONDS, interval=0)

    def _has_left_election(self) -> bool:
        """A voter accepts the new epoch once the leader has written its snapshot, a moment before both serve."""
        return not (self._voter and self._voter.is_alive()) or self._dest.store.accepted_epoch() != self._epoch

    def _require_frozen(self) -> None:
        if not (self._voter and self._voter.is_frozen()):
            raise MigrationError("the frozen voter was stopped or thawed by something else")

    def _require_room(self) -> None:
        """The first quorum needs every standby. One that fails in it keeps the leader waiting for all of initLimit."""
        needed = self._dest.store.sizes_to_load()[0] + _SPARE_BYTES
        if shutil.disk_usage(self._dest.data_dir).free < needed:
            raise MigrationError(f"{self._dest.data_dir} had no room for a snapshot. Free some space there")

    def _voter_failure(self, what: str) -> MigrationError:
        self._cause = "voter"
        return MigrationError(f"ZooKeeper {what}")
