"""Holding one dest's guard in a given state of the cutover."""

from contextlib import ExitStack, contextmanager

import scenario
import sites
from lab import Spec, in_parallel
from lab.holds import Hold, JournalHold

# In an attempt with no standby.
STATES = ("ARMED", "DRAINED", "READY", "COMMIT", "ABORT", "PROMOTED", "UNDONE")
# In one with a standby, where that differs.
STANDBY_STATES = ("standby-STOPPED", "standby-LOADING", "standby-FROZEN", "standby-READY")
HOLDER_STATES = ("holder-ARMED", "holder-DRAINED", "holder-PROMOTED")

# Here an empty server does not vote by itself, and opening a session is no transaction.
FIVE_DESTS = Spec(
    dests=5, dest_lines=("db.autocreate=false", "localSessionsEnabled=true", "localSessionsUpgradingEnabled=true")
)


def standby(lab):
    """In the order of their turns."""
    return lab.dests[len(lab.dests) // 2 :]


def victim_in(lab, state):
    """The dest that `held_in` can hold in a standby's or a holder's state."""
    if state in HOLDER_STATES:
        return lab.dests[0]
    return standby(lab)[0 if state == "standby-FROZEN" else -1]


def _holds(lab, state, victim):
    others = [dest for dest in lab.dests if dest != victim]
    holder, first, last = lab.dests[0], standby(lab)[0], standby(lab)[-1]
    return {
        # In a state of its own making, it waits at the first command of the step that follows.
        "ARMED": [Hold(victim, "block")],
        "DRAINED": [Hold(victim, "sever")],
        "COMMIT": [Hold(victim, "start")],
        "PROMOTED": [Hold(victim, "admit")],
        "standby-LOADING": [Hold(victim, "started")],
        "holder-DRAINED": [Hold(victim, "block")],
        "holder-PROMOTED": [Hold(victim, "admit")],
        # In these it waits for the others, which are kept from getting ready.
        "READY": [Hold(others[0], "sever")],
        "ABORT": [Hold(other, "sever") for other in others],
        "UNDONE": [Hold(others[0], "sever"), Hold(victim, "reconnect")],
        "standby-STOPPED": [Hold(first, "start")],
        "standby-FROZEN": [Hold(last, "start")],
        "standby-READY": [Hold(holder, "block")],
        "holder-ARMED": [Hold(last, "start")],
    }[state]


@contextmanager
def held_in(lab, state, victim, *args, **options):
    """Starts phase 3, and yields that run once the victim is in this state. All go on when the block ends."""
    holds = _holds(lab, state, victim)
    with held_at(lab, holds, *args, **options) as run, ExitStack() as later:
        assert scenario.orders(victim) == ["restart" if state in STATES else "standby"]
        if state == "ARMED":
            scenario.wait_for_state(next(dest for dest in lab.dests if dest != victim), "DRAINED")
        elif state in ("READY", "ABORT"):
            scenario.wait_for_state(victim, state)
        elif state == "UNDONE":
            scenario.wait_for_state(victim, "READY")
            holds[0].release(failing=True)
            holds[1].wait()
        elif state in ("holder-DRAINED", "standby-READY"):
            # No command follows the announcement that is to be the last, but an entry in a journal does.
            stalled = JournalHold(victim if state == "holder-DRAINED" else standby(lab)[0])
            stalled.set()
            later.callback(stalled.release)
            holds[0].release()
            if state == "standby-READY":
                scenario.wait_for_state(victim, "READY")
            else:
                stalled.wait()
        yield run


@contextmanager
def held_at(lab, holds, *args, **options):
    """Starts phase 3, and yields that run once the first hold is reached."""
    in_parallel(Hold.set, holds)
    arguments = ("--tags", "phase3", *sites.identity(lab.spec), *args)
    run = lab.start_playbook(*arguments, inventory=lab.inventory_without_source, **options)
    try:
        holds[0].wait()
        yield run
    except BaseException:
        print(run.output)
        run.kill()
        raise
    finally:
        in_parallel(Hold.release, holds)
