"""The cutover's promises, in every state of the models. Their docstrings say what is abstracted."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import State, places
from model.model_faults import explore_guards, explore_settling
from model.model_host import FORM_AFTER, VOTER
from model.model_prompt import explore_prompt, require_service

# The dests, and how many of them are the standby.
ATTEMPTS = [(3, 0), (3, 2), (5, 0), (5, 3)]
ROUNDS = {3: 4, 5: 2}


@pytest.mark.parametrize(("size", "standby"), ATTEMPTS)
def test_whatever_fails_p2_and_p3_hold_and_one_run_restores_service(size, standby):
    histories, states = guards = explore_guards(places(size, standby))
    settling = explore_settling(size, guards, ROUNDS[size])
    print(f"{size} hosts, standby of {standby}: {len(states)} states of the guards, {len(settling)} of settling")
    # The explorations raise on a broken promise. These show that they went everywhere.
    untold = set(State) - {told for number in set().union(*states) for told in histories.all[number].told}
    assert untold == (set() if standby else {State.STOPPED, State.LOADING, State.FROZEN})
    verdicts = {verdict for hosts, _ in settling for _, _, verdict in hosts if verdict}
    assert verdicts == {(round_, outcome) for round_ in range(1, ROUNDS[size] + 1) for outcome in FORM_AFTER}


@pytest.mark.parametrize(("size", "standby"), ATTEMPTS)
def test_with_no_fault_everyone_is_promoted(size, standby):
    _, ends = explore_prompt(places(size, standby), faults=0)
    assert {(host.journalled, host.serves_as) for hosts in ends for host in hosts} == {(State.PROMOTED, VOTER)}


@pytest.mark.parametrize(("size", "standby"), ATTEMPTS)
def test_after_one_fault_a_majority_serves_with_no_help(size, standby):
    count, ends = explore_prompt(places(size, standby), faults=1)
    print(f"{size} hosts, standby of {standby}: {count} states with one fault")
    require_service(ends)
    assert {host.state for hosts in ends for host in hosts} >= {State.PROMOTED, State.UNDONE}
