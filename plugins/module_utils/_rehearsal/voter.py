"""One dest's part in a rehearsal: to a voter, and back to an observer."""

from __future__ import annotations

import shutil
import time
from contextlib import suppress
from pathlib import Path

from .._core.errors import MigrationError, or_problem
from .._cutover import fence, firewall
from .._cutover.attempt import refuse_unless_reversible
from .._dest.config import DestConfig
from .._dest.server import Dest
from .._host import files, held_ports
from .._host.journal import rehearsal_stage
from .._host.waiting import Stopwatch, wait_for
from .._zookeeper.four_letters import VOTER_MODES
from .._zookeeper.session import Forbidden, connect
from . import cause
from .facts import settings_hash
from .plan import RehearsalPlan, Timings, Verdict

# The voters take clients only at this loopback address, which none knows. Unlike a rule, that outlasts a reboot.
_HIDDEN_ADDRESS = "127.218.1.1"
_ASIDE = "rehearsal"


def prepare(dest: Dest, plan: RehearsalPlan) -> None:
    """Leave it fenced and stopped, with a voter's config."""
    refuse_unless_reversible(dest)
    config, journal = DestConfig(dest), dest.journal
    [own] = (server for server in plan.dest_servers if server["id"] == dest.myid())
    rules = firewall.fence_rules(plan.source_hosts, plan.source_ports, (own["quorum_port"], own["election_port"]))
    ports = zip(("clientPortAddress", "secureClientPortAddress"), dest.listeners)
    hidden = {key: _HIDDEN_ADDRESS for key, listener in ports if listener}
    voter, now = config.having({**config.participant_settings(plan.dest_servers), **hidden}), config.current.values
    keys = sorted(key for key in {*now, *voter.values} if now.get(key) != voter.values.get(key))
    backup = files.back_up(dest.install.config, journal.directory / _ASIDE)
    dest.install.remember()
    journal.record("rehearsing", number=plan.number, dest_servers=plan.dest_servers, keys=keys, backup=str(backup))
    # A preflight that was killed may have left the ports held.
    held_ports.release()
    firewall.put_up(rules)
    dest.hide_myid()
    dest.stop()
    files.write(dest.install.config, bytes(voter))
    dest.show_myid()


def await_quorum(dest: Dest, plan: RehearsalPlan, waited: Stopwatch) -> Timings:
    """Wait until it serves as a voter, and commit a write through it."""

    def awaited() -> str | None:
        seconds = waited.seconds()
        if dest.await_mode(VOTER_MODES, 0):
            return None
        if seconds > plan.patience_seconds or not dest.install.process():
            raise MigrationError(cause.of_no_quorum(dest, plan))
        return "the dests to elect a leader"

    wait_for(awaited, waited, interval=0)
    if not (process := dest.install.process()):
        raise MigrationError(cause.of_no_quorum(dest, plan))
    election_seconds = time.time() - process.started_at()
    with connect([dest.local_endpoint]) as session:
        began = time.monotonic()
        # A write that an ACL refuses is committed too, as an error.
        with suppress(Forbidden):
            session.result(session.client.create_async("/zk-migration-rehearsal-", ephemeral=True, sequence=True), "/")
        return Timings(round(election_seconds, 2), round(time.monotonic() - began, 3))


def end(dest: Dest, verdict: Verdict) -> bool:
    """Leave it stopped, with an observer's config and no data. Returns whether it has yet to join the source again."""
    config = DestConfig(dest)
    if (stage := rehearsal_stage(config.events)) == "rehearsing":
        began = config.last("rehearsing")
        rehearsed_with = settings_hash(dest, began["keys"])
        dest.hide_myid()
        dest.stop()
        # Whatever form its config has by now: an observer that started on a voter's data would splice two histories.
        dest.move_data_aside(_ASIDE)
        observer = config.current.reverted(files.read_properties(Path(began["backup"])), began["keys"])
        files.write(dest.install.config, bytes(observer))
        dest.show_myid()
        firewall.take_down(fence.FENCE)
        dest.journal.record("rehearsed", verdict=verdict, settings_hash=rehearsed_with)
    return stage is not None


def rejoin(dest: Dest, timeout: float, waited: Stopwatch) -> None:
    """It is tried once. If it fails, the dest is one more that phase 1 has to join."""
    problem = or_problem(lambda: dest.await_observer(timeout, waited))
    dest.journal.record("rejoined")
    if problem:
        raise MigrationError(problem)
    # Not before: had the source died meanwhile, this would be the only copy.
    for copy in dest.data_moved_aside(_ASIDE):
        shutil.rmtree(copy)
