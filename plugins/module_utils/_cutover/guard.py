"""One dest's guard: runs the window with the others, with no Ansible and nobody at the keyboard."""

from __future__ import annotations

import signal
import socket
import time
from contextlib import suppress

from .._core.endpoints import Endpoint
from .._core.errors import MigrationError
from .._core.zxid import to_hex
from .._host import network
from .._zookeeper import four_letters
from . import firewall, mesh, settlement
from .plan import Cause
from .protocol import BEFORE_READY, FINAL, STEPS, State, Step, decide, way_to_ready
from .switch import Switch

# Once a guard has fallen silent, the others wait only for what it may have told one of them.
_SILENCE_SECONDS = 1.5
# An undecided guard stays in case a partition heals.
_LINGER_SECONDS = 600
_GOODBYE_SECONDS = 120
_POLL_SECONDS = 0.05
_LOG_POLL_SECONDS = 0.001


class Guard:
    """All that an attempt with no standby needs. `Standby` and `Holder` add their own steps and waits."""

    def __init__(self, switch: Switch) -> None:
        self._switch = switch
        self._dest, self._plan, self._place = switch.dest, switch.plan, switch.place
        self._state = State.ARMED
        self._window_began: float | None = None
        self._severed_after: float | None = None
        self._zxid = 0
        self._trouble: str | None = None
        self._cause: Cause | None = None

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
        servers = self._plan["dest_servers"]
        host, port = self._dest.local_endpoint
        self._probed = Endpoint(network.resolve(host)[0], port)
        self._probe_port = network.bound_socket(self._probed.host)
        self._block = firewall.client_rules(self._dest.client_ports, self._probe_port.getsockname()[1])
        self._fence = self._switch.fence
        # Without a source a server may be stopped, and a quorum that forms late costs nothing more.
        for server in () if self._plan["source_is_lost"] else servers:
            election = Endpoint(server["host"], server["election_port"])
            if error := network.connection_error(election):
                raise MigrationError(f"{election} cannot be reached ({error}). Open it between the dests")
        # The first of each call is slow: one finds the log's end, and the other loads the certificates.
        self._dest.store.last_zxid()
        self._dest.serving()
        self._mesh = mesh.connect(self._switch.server, servers, key, timeout)
        self._dest.store.last_zxid()
        self._arming_ends = time.monotonic() + timeout

    def _await_decision(self) -> State | None:
        """The next state, or None when there is nobody left to learn it from."""
        while True:
            # The count first: a mark read after it covers every host that it counts.
            heard, may_go_on = self._mesh.heard(), False
            try:
                may_go_on = self._state in BEFORE_READY and self._may_go_on()
            except (MigrationError, OSError) as error:
                self._note(str(error))
            deadline = min([self._deadline(), *(each + _SILENCE_SECONDS for each in self._mesh.last_heard.values())])
            overdue = time.monotonic() - deadline
            alarm = overdue >= 0 or self._trouble is not None
            following = decide(self._state, heard, self._place, may_go_on=may_go_on, alarm=alarm)
            if following is not self._state:
                if overdue >= 0 and following in (State.ABORT, State.UNDONE):
                    self._note(self._who_is_silent() or self._what_was_late())
                return following
            if (self._mesh.is_alone and overdue > 0 and heard == self._mesh.heard()) or overdue > _LINGER_SECONDS:
                return None
            self._mesh.await_news(_LOG_POLL_SECONDS if self._state is State.DRAINED else _POLL_SECONDS)

    def _may_go_on(self) -> bool:
        """Whether what it awaits on this host is there. An error raises the alarm."""
        return self._state is not State.DRAINED or self._log_reaches_mark()

    def _log_reaches_mark(self) -> bool:
        return self._dest.store.last_zxid() >= self._mesh.mark()

    def _deadline(self) -> float:
        return self._arming_ends if self._window_began is None else self._window_began + self._plan["timer_seconds"]

    def _enter(self, state: State) -> None:
        try:
            for step in STEPS[self._place.role][state]:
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
            self._block_clients()
        elif step is Step.READ_ZXID:
            self._zxid = self._highest_zxid()
        elif step is Step.SEVER:
            firewall.put_up_anew(self._fence)
            self._severed_after = self._elapsed()
        elif step is Step.HIDE_MYID and state is State.READY and time.monotonic() > self._deadline():
            # An undo needs no restart as long as the server has not been stopped.
            raise MigrationError("time ran out before ZooKeeper was stopped")
        elif step is Step.CHECK:
            self._check()
        else:
            self._switch.take(step)

    def _block_clients(self) -> None:
        self._window_began = time.monotonic()
        firewall.put_up_anew(self._block)

    def _check(self) -> None:
        """Once the observer is dead."""
        self._dest.store.sync()
        if not self._log_reaches_mark():
            raise MigrationError("the log fell below the mark")
        self._require_rules(self._block, self._fence)

    def _require_rules(self, *all_rules: firewall.Rules) -> None:
        """Had the block been down, a client may hold an acknowledgement above the mark."""
        if not firewall.stands(*all_rules):
            raise MigrationError("something else changed the firewall")

    def _probe(self) -> socket.socket:
        """A socket that the block lets through to this host's server."""
        return network.bound_socket(*self._probe_port.getsockname()[:2])

    def _highest_zxid(self) -> int:
        """The highest that this host can have acknowledged. A server that has lost its leader has logged it."""
        serving = four_letters.srvr(self._probed, through=self._probe())
        if serving and serving["mode"] == "observer":
            return serving["zxid"]
        if serving or not self._plan["source_is_lost"]:
            raise MigrationError("ZooKeeper was no longer an observer")
        return self._dest.store.last_zxid()

    def _record(self, state: State) -> None:
        details = {"state": state.value, "seconds": self._elapsed(), "trouble": self._trouble, "cause": self._cause}
        if state in (State.STOPPED, State.READY):
            details.update(
                severed_after=self._severed_after,
                mark=self._mesh.mark(),
                last_zxid=self._dest.store.last_zxid(),
                accepted_epoch=self._epoch_before_voting(),
            )
        self._dest.journal.record("state", **details)

    def _epoch_before_voting(self) -> int:
        return self._dest.store.accepted_epoch()

    def _who_is_silent(self) -> str | None:
        silent = [peer for peer, last in self._mesh.last_heard.items() if time.monotonic() >= last + _SILENCE_SECONDS]
        hosts = [server["host"] for server in self._plan["dest_servers"] if server["id"] in silent]
        return f"the guard on {', '.join(hosts)} fell silent" if hosts else None

    def _what_was_late(self) -> str:
        servers, way = self._plan["dest_servers"], way_to_ready(self._place)
        awaited = way[self._state][1] if self._state in way else {self._state: len(servers)}
        for state, count in awaited.items():
            if len(there := self._mesh.hosts_in(state)) < count:
                expected = self._switch.standby if state in (State.STOPPED, State.FROZEN) else servers
                missing = [each["host"] for each in expected if each["id"] not in {*there, self._switch.server["id"]}]
                return f"{', '.join(missing)} did not report {state.value} in time"
        if self._state is State.DRAINED:
            return f"the log did not reach the mark, {to_hex(self._mesh.mark())}, in time"
        return "time ran out"

    def _elapsed(self) -> float | None:
        return None if self._window_began is None else round(time.monotonic() - self._window_began, 3)

    def _note(self, trouble: str) -> None:
        self._trouble = self._trouble or trouble
