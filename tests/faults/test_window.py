"""One fault in each state of the cutover.

The controller is killed at the same moment, so that nobody helps: with SIGKILL and with Ctrl-C in turn, which
gives each state both. `FlushedAndUnreachable` alone leaves it alive.
"""

import signal

import pytest
import scenario
from sabotage import FAULTS, LeaderAndBrokerKilled, Rebooted
from staging import STATES, held_in

SIGNALS = (signal.SIGKILL, signal.SIGINT)
SHORT = (Rebooted, "COMMIT")
CASES = [
    pytest.param(
        fault,
        state,
        SIGNALS[index % 2],
        id=f"{fault.__name__}-{state}" + (f"-{SIGNALS[index % 2].name}" if fault.kills_controller else ""),
        marks=[pytest.mark.short] if (fault, state) == SHORT else [],
    )
    for state in STATES
    for index, fault in enumerate(FAULTS)
    if state in fault.states
]


@pytest.mark.parametrize(("kind", "state", "controller_signal"), CASES)
def test_one_fault(lab, request, record_property, kind, state, controller_signal):
    fault = kind(lab)
    fault.prepare()
    request.addfinalizer(fault.clean_up)
    before = lab.client.registrations(lab.dests[0])

    with held_in(lab, state, fault.victim) as run:
        if fault.kills_controller:
            run.signal_group(controller_signal)
        fault.strike()
    form = scenario.wait_until_kafka_is_served(lab, fault.live_brokers)
    run.result(timeout=180)

    fault.heal()
    output = scenario.succeed(lab, "phase3", inventory=lab.inventory_without_source)

    scenario.assert_migrated(lab)
    after = lab.client.registrations(lab.dests[0])
    report = scenario.assert_no_harm(lab)
    if kind is LeaderAndBrokerKilled:
        assert [n for n, was in before["brokers"].items() if after["brokers"][n] != was] == [fault.broker.number]
        assert form == "observers" or f"broker {fault.broker.number}: Bounced" in output
    else:
        assert after == before
    record_property("served by", form)
    record_property("longest gap", round(report.dest.longest_gap, 1))


@pytest.mark.short
def test_the_guards_finish_without_the_controller(lab):
    before = lab.client.registrations(lab.dests[0])
    with held_in(lab, "ARMED", lab.dests[0]) as run:
        run.signal_group(signal.SIGKILL)

    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    assert "Its stale copy is not sealed" in scenario.succeed(lab, "status")
    run.result()
    scenario.succeed(lab, "phase1,phase2,phase3,verify")

    scenario.assert_migrated(lab)
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)
