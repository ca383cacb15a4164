"""One fault in each state of the cutover.

The controller is killed at the same moment, so that nobody helps: with SIGKILL and with Ctrl-C in turn, which
gives each state both. `FlushedAndUnreachable` alone leaves it alive.
"""

import signal

import pytest
import scenario
import sites
from lab import Spec
from sabotage import FAULTS, DiskFull, Fault, GuardKilled, JvmKilled, LeaderAndBrokerKilled, Partitioned, Rebooted
from staging import FIVE_DESTS, STATES, held_in

SIGNALS = (signal.SIGKILL, signal.SIGINT)
# By the names of their checkpoints.
SITES = {
    "moved": Spec(),
    "tls": Spec(security=("tls", "quorum_tls")),
    "five": FIVE_DESTS,
}
ELSEWHERE = {
    "tls": [(Partitioned, "standby-FROZEN"), (GuardKilled, "standby-READY"), (Rebooted, "holder-ARMED")],
    "five": [(Rebooted, "standby-LOADING"), (JvmKilled, "standby-READY"), (Rebooted, "holder-ARMED")],
}
SHORT = (("moved", Rebooted, "COMMIT"), ("moved", GuardKilled, "standby-READY"))
STRIKES = [
    *(("moved", fault, state) for state in Fault.states for fault in FAULTS if state in fault.states),
    *((site, *strike) for site, strikes in ELSEWHERE.items() for strike in strikes),
]


def case(site, fault, state):
    sent = SIGNALS[FAULTS.index(fault) % 2]
    name = "-".join([*[site] * (site != "moved"), fault.__name__, state, *[sent.name] * fault.kills_controller])
    return pytest.param(site, fault, state, sent, id=name, marks=[pytest.mark.short] * ((site, fault, state) in SHORT))


@pytest.mark.parametrize(("site", "kind", "state", "controller_signal"), [case(*strike) for strike in STRIKES])
def test_one_fault(standing_lab, request, record_property, site, kind, state, controller_signal):
    lab = standing_lab
    scenario.start_loaded(lab, site, SITES[site], is_quiet=state not in STATES)
    fault = kind(lab, state)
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
    output = scenario.succeed(lab, "phase3", *sites.identity(lab.spec), inventory=lab.inventory_without_source)

    scenario.assert_migrated(lab)
    assert all(dest.run("ls /var/lib/zookeeper").stdout.count("version-2.holder-") <= 1 for dest in lab.dests)
    after = lab.client.registrations(lab.dests[0])
    report = scenario.assert_no_harm(lab)
    if kind is LeaderAndBrokerKilled:
        assert [n for n, was in before["brokers"].items() if after["brokers"][n] != was] == [fault.broker.number]
        assert form == "observers" or f"broker {fault.broker.number}: Bounced" in output
    else:
        assert after == before
    if kind is DiskFull and state in ("standby-STOPPED", "standby-FROZEN"):
        assert form == "observers"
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
