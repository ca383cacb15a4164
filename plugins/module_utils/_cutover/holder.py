"""The guard of a dest that serves Kafka while the standby restarts, and vouches for what that one misses."""

from __future__ import annotations

import math
import time

from .._core.errors import MigrationError, some_of
from .._host.waiting import poll
from .._zookeeper.subtree import Subtree
from . import timing
from .guard import Guard
from .mesh import Sighting
from .protocol import BEFORE_READY, State, Step
from .tail import Tail

_CLIENTS_POLL_SECONDS = 0.2
_CUE_POLL_SECONDS = 0.02


class Holder(Guard):
    _tail: Tail | None = None
    _looked_at_clients = -math.inf

    def _arm(self, key: bytes, timeout: float) -> None:
        if not (observer := self._dest.install.process()):
            raise MigrationError("ZooKeeper was not running")
        self._observer = observer
        super()._arm(key, timeout)

    def _may_go_on(self) -> bool:
        is_standby_frozen = len(self._mesh.hosts_in(State.FROZEN)) == self._place.standby_size
        self._require_same_observer()
        if self._state is State.ARMED and time.monotonic() > self._looked_at_clients + _CLIENTS_POLL_SECONDS:
            self._look_at_clients()
        # A spoiled attempt waits for the standby too. It then shows that the voters start, which a fallback needs.
        if not (tail := self._follow_log()) or not is_standby_frozen:
            return False
        mark = self._mesh.mark()
        if harm := tail.harm(mark, self._mesh.sessions(*Sighting)):
            self._cause = "writes"
            raise MigrationError(f"{harm} while the standby restarted")
        return tail.reached >= mark and not self._brokers_astray()

    def _deadline(self) -> float:
        first_block = self._mesh.moments(State.DRAINED)[:1]
        if self._window_began is not None or not first_block:
            return super()._deadline()
        if self._brokers_astray():
            return first_block[0] + timing.move_seconds(self._plan)
        return self._mesh.moments(*BEFORE_READY)[-1] + timing.standby_patience(self._plan)

    def _take(self, step: Step, state: State) -> None:
        if step is Step.KILL:
            # One that has restarted may have acknowledged more than it now remembers.
            self._require_same_observer()
            self._observer.send_kill()
        elif step is Step.START and state is State.PROMOTED:
            # An empty voter asks for the whole tree, and a leader that sends it that soon serves much later.
            poll(self._is_needed_or_welcome, self._deadline() - time.monotonic(), _CUE_POLL_SECONDS)
            super()._take(step, state)
        else:
            super()._take(step, state)

    def _block_clients(self) -> None:
        self._look_at_clients()
        super()._block_clients()

    def _check(self) -> None:
        self._require_rules(self._block)

    def _epoch_before_voting(self) -> int:
        """It votes with an empty data directory."""
        return 0

    def _what_was_late(self) -> str:
        if self._mesh.moments(State.DRAINED) and (astray := self._brokers_astray()):
            return f"broker {some_of(astray)} did not reconnect in time to a dest that kept serving"
        return super()._what_was_late()

    def _is_needed_or_welcome(self) -> bool:
        """A standby's guard hangs up once its voter is about to serve, or has died."""
        return any(server["id"] in self._mesh.gone for server in self._switch.standby) or bool(self._who_is_silent())

    def _follow_log(self) -> Tail | None:
        """None until every standby has said where its log ends."""
        if not self._tail and len(ends := self._mesh.zxids(State.STOPPED)) == self._place.standby_size:
            dest_ids = [server["id"] for server in self._plan["dest_servers"]]
            self._tail = Tail(min(ends), Subtree.of_kafka(self._plan["chroot"]), dest_ids)
        if self._tail and self._dest.store.last_zxid() > self._tail.reached:
            self._tail.extend(self._dest.store.after)
        return self._tail

    def _look_at_clients(self) -> None:
        self._mesh.tell_of(Sighting.ON_HOLDER, self._dest.sessions())
        self._looked_at_clients = time.monotonic()

    def _brokers_astray(self) -> list[str]:
        held, brokers = self._mesh.sessions(Sighting.ON_HOLDER), self._plan["registrations"]["brokers"]
        return [broker for broker, (_, session) in brokers.items() if session not in held]

    def _require_same_observer(self) -> None:
        if not self._observer.is_alive():
            raise MigrationError("ZooKeeper exited while it served for the standby")
