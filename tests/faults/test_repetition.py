import pytest
import scenario


@pytest.mark.parametrize("number", range(1, 21))
def test_twenty_cutovers_in_a_row(standing_lab, record_property, number):
    lab, order = standing_lab, "standby" if number % 4 else "restart"
    scenario.start_loaded(lab, is_quiet=order == "standby")
    before = lab.client.registrations(lab.dests[0])

    assert "attempt 1: promoted" in scenario.succeed(lab, "phase3")

    assert scenario.orders(lab.dests[0]) == [order]
    scenario.assert_migrated(lab)
    assert lab.client.registrations(lab.dests[0]) == before
    record_property(f"longest gap with a {order}", round(scenario.assert_no_harm(lab).dest.longest_gap, 2))
