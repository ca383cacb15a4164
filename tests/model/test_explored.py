"""The cutover's promises, in every state of the models. Their docstrings say what is abstracted."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import State
from model.model_faults import explore_guards, explore_settling
from model.model_host import FORM_AFTER, VOTER
from model.model_prompt import explore_prompt, require_service


@pytest.mark.parametrize(("size", "rounds"), [(3, 4), (5, 2)])
def test_whatever_fails_p2_and_p3_hold_and_one_run_restores_service(size, rounds):
    histories, states = guards = explore_guards(size)
    settling = explore_settling(size, guards, rounds)
    print(f"{size} hosts: {len(states)} states of the guards, {len(settling)} of settling in {rounds} rounds")
    # The explorations raise on a broken promise. These show that they went everywhere.
    assert {told for number in set().union(*states) for told in histories.all[number].told} == set(State)
    verdicts = {verdict for hosts, _ in settling for _, _, verdict in hosts if verdict}
    assert verdicts == {(round_, outcome) for round_ in range(1, rounds + 1) for outcome in FORM_AFTER}


@pytest.mark.parametrize("size", [3, 5])
def test_with_no_fault_everyone_is_promoted(size):
    _, ends = explore_prompt(size, faults=0)
    assert {(host.journalled, host.serves_as) for hosts in ends for host in hosts} == {(State.PROMOTED, VOTER)}


@pytest.mark.parametrize("size", [3, 5])
def test_after_one_fault_a_majority_serves_with_no_help(size):
    count, ends = explore_prompt(size, faults=1)
    print(f"{size} hosts: {count} states with one fault")
    require_service(ends)
    assert {host.state for hosts in ends for host in hosts} >= {State.PROMOTED, State.UNDONE}
