"""Holding one dest's guard in a given state of the cutover."""

from contextlib import contextmanager

import scenario
from lab import in_parallel
from lab.holds import Hold

STATES = ("ARMED", "DRAINED", "READY", "COMMIT", "ABORT", "PROMOTED", "UNDONE")


def _holds(state, victim, others):
    return {
        # In a state of its own making, it waits at the first command of the step that follows.
        "ARMED": [Hold(victim, "block")],
        "DRAINED": [Hold(victim, "sever")],
        "COMMIT": [Hold(victim, "start")],
        "PROMOTED": [Hold(victim, "admit")],
        # In these it waits for the others, which are kept from getting ready.
        "READY": [Hold(others[0], "sever")],
        "ABORT": [Hold(other, "sever") for other in others],
        "UNDONE": [Hold(others[0], "sever"), Hold(victim, "reconnect")],
    }[state]


@contextmanager
def held_in(lab, state, victim, *args, **options):
    """Starts phase 3, and yields that run once the victim is in this state. All go on when the block ends."""
    others = [dest for dest in lab.dests if dest != victim]
    holds = _holds(state, victim, others)
    in_parallel(Hold.set, holds)
    run = lab.start_playbook("--tags", "phase3", *args, inventory=lab.inventory_without_source, **options)
    try:
        holds[0].wait()
        if state == "ARMED":
            scenario.wait_for_state(others[0], "DRAINED")
        elif state in ("READY", "ABORT"):
            scenario.wait_for_state(victim, state)
        elif state == "UNDONE":
            scenario.wait_for_state(victim, "READY")
            holds[0].release(failing=True)
            holds[1].wait()
        yield run
    except BaseException:
        print(run.output)
        run.kill()
        raise
    finally:
        in_parallel(Hold.release, holds)
