"""One dest's guard: runs the window with the others, with no Ansible and nobody at the keyboard."""

from __future__ import annotations

import math
import signal
import sys
import time
from contextlib import suppress

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._core.zxid import to_hex
from .._dest.server import Dest
from .._host import network
from .._run.handover import decode
from .._zookeeper import four_letters
from . import firewall, mesh, settlement
from .attempt import Attempt
from .protocol import FINAL, STEPS, State, Step, decide
from .switch import Switch

# Once a guard is gone the others wait only for what it may have told one of them.
_LAST_WORDS_SECONDS = 1
# An undecided guard stays in case a partition heals.
_LINGER_SECONDS = 600
_GOODBYE_SECONDS = 120
_LOG_POLL_SECONDS = 0.001


class Guard:
    def __init__(self, switch: Switch) -> None:
        self._switch = switch
        self._dest = switch.dest
        self._state = State.ARMED
        self._deadline = math.inf
        self._blocked_at: float | None = None
        self._severed_after: float | None = None
        self._zxid = 0
        self._trouble: str | None = None

    def run(self, key: bytes, arming_seconds: float) -> None:
        # A stray SIGTERM must not leave this host fenced and stopped.
        signal.signal(signal.SIGTERM, lambda *_: self._note("the guard was told to stop"))
        try:
            self._arm(key, arming_seconds)
        except (MigrationError, OSError) as error:
            self._note(str(error))
            self._record(State.UNDONE)
            self._switch.finish(settlement.UNDONE, None)
            return
        self._enter(State.ARMED)
        while self._state not in FINAL and (following := self._await_decision()):
            self._enter(following)
        if self._state in FINAL:
            outcome = settlement.PROMOTED if self._state is State.PROMOTED else settlement.UNDONE
            self._switch.confirm(outcome, self._elapsed)
        self._mesh.close(_GOODBYE_SECONDS)

    def _arm(self, key: bytes, timeout: float) -> None:
        """Do all that can be done before the window."""
        servers = self._switch.plan["dest_servers"]
        host, port = self._dest.local_endpoint
        self._probed = Endpoint(network.resolve(host)[0], port)
        self._probe = network.bound_socket(self._probed.host)
        self._block = firewall.client_rules(self._dest.client_ports, self._probe.getsockname()[1])
        self._fence = self._switch.fence
        # Without a source a server may be stopped, and a quorum that forms late costs nothing more.
        for server in () if self._switch.plan["source_is_lost"] else servers:
            election = Endpoint(server["host"], server["election_port"])
            if error := network.connection_error(election):
                raise MigrationError(f"{election} cannot be reached ({error}). Open it between the dests")
        # The first of each call is slow: one finds the log's end, and the other loads the certificates.
        self._dest.store.last_zxid()
        self._dest.serving()
        self._mesh = mesh.connect(self._switch.server, servers, key, timeout)
        self._dest.store.last_zxid()
        self._deadline = time.monotonic() + timeout

    def _await_decision(self) -> State | None:
        """The next state, or None when there is nobody left to learn it from."""
        size = len(self._switch.plan["dest_servers"])
        with self._mesh.news:
            while True:
                # The count first: a mark read after it covers every host that it counts.
                heard = self._mesh.heard()
                caught_up = self._state is State.DRAINED and self._log_reaches_mark()
                deadline = min([self._deadline, *(t + _LAST_WORDS_SECONDS for t in self._mesh.lost.values())])
                overdue = time.monotonic() - deadline
                alarm = overdue >= 0 or self._trouble is not None
                following = decide(self._state, heard, size, caught_up=caught_up, alarm=alarm)
                if following is not self._state:
                    if overdue >= 0 and following in (State.ABORT, State.UNDONE):
                        self._note(self._what_was_late())
                    return following
                if (self._mesh.is_alone and overdue > 0) or overdue > _LINGER_SECONDS:
                    return None
                self._mesh.news.wait(_LOG_POLL_SECONDS if self._state is State.DRAINED else 0.05)

    def _enter(self, state: State) -> None:
        try:
            for step in STEPS[state]:
                self._take(step, state)
        except (MigrationError, OSError) as error:
            self._note(str(error))
            if self._state is state:
                with suppress(OSError):
                    self._record(state)

    def _take(self, step: Step, state: State) -> None:
        if step is Step.TELL:
            self._mesh.tell(state, self._zxid)
            self._state = state
        elif step is Step.RECORD:
            self._record(state)
        elif step is Step.BLOCK_CLIENTS:
            self._blocked_at = time.monotonic()
            self._deadline = self._blocked_at + self._switch.plan["timer_seconds"]
            firewall.put_up_anew(self._block)
        elif step is Step.READ_ZXID:
            self._zxid = self._highest_zxid()
        elif step is Step.SEVER:
            firewall.put_up_anew(self._fence)
            self._severed_after = self._elapsed()
        elif step is Step.HIDE_MYID and state is State.READY and time.monotonic() > self._deadline:
            # An undo needs no restart as long as the server has not been stopped.
            raise MigrationError("time ran out while the fence went up")
        elif step is Step.CHECK:
            self._dest.store.sync()
            if not self._log_reaches_mark():
                raise MigrationError("the log fell below the mark")
            # Had the block been down, a client may hold an acknowledgement above the mark.
            if not firewall.stands(self._block, self._fence):
                raise MigrationError("something else changed the firewall")
        else:
            self._switch.take(step)

    def _highest_zxid(self) -> int:
        """The highest that this host can have acknowledged. A server that has lost its leader has logged it."""
        serving = four_letters.srvr(self._probed, through=self._probe)
        if serving and serving["mode"] == "observer":
            return serving["zxid"]
        if serving or not self._switch.plan["source_is_lost"]:
            raise MigrationError("ZooKeeper was no longer an observer")
        return self._dest.store.last_zxid()

    def _log_reaches_mark(self) -> bool:
        try:
            return self._dest.store.last_zxid() >= self._mesh.mark()
        except (MigrationError, OSError) as error:
            self._note(str(error))
            return False

    def _record(self, state: State) -> None:
        details = {"state": state.value, "seconds": self._elapsed(), "trouble": self._trouble}
        if state is State.READY:
            store = self._dest.store
            details.update(
                severed_after=self._severed_after,
                mark=self._mesh.mark(),
                last_zxid=store.last_zxid(),
                accepted_epoch=store.accepted_epoch(),
            )
        self._dest.journal.record("state", **details)

    def _what_was_late(self) -> str:
        there = self._mesh.hosts_in(self._state)
        servers = self._switch.plan["dest_servers"]
        if missing := [server["host"] for server in servers if server["id"] not in there]:
            return f"{', '.join(missing)} did not report {self._state.value} in time"
        if self._state is State.DRAINED and not self._log_reaches_mark():
            return f"the log did not reach the mark, {to_hex(self._mesh.mark())}, in time"
        return "time ran out"

    def _elapsed(self) -> float | None:
        return None if self._blocked_at is None else round(time.monotonic() - self._blocked_at, 3)

    def _note(self, trouble: str) -> None:
        self._trouble = self._trouble or trouble


def main() -> None:
    """The guard's process. Its plan is in the journal; the keys, which must stay off the disk, come on stdin."""
    overrides, credentials, key, arming_seconds = decode(sys.stdin.read())
    credentials.use()
    dest = Dest(overrides)
    Guard(Switch(dest, Attempt(dest).plan)).run(key.encode(), arming_seconds)
