import pytest
import scenario


@pytest.mark.parametrize("number", range(1, 21))
def test_twenty_cutovers_in_a_row(lab, record_property, number):
    before = lab.client.registrations(lab.dests[0])

    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3")

    scenario.assert_migrated(lab)
    assert lab.client.registrations(lab.dests[0]) == before
    record_property("longest gap", round(scenario.assert_no_harm(lab).dest.longest_gap, 2))
