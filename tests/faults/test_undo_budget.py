"""T5: the undo must fit within the brokers' sessions."""

import scenario
from lab import Spec
from staging import held_in


def test_short_sessions_are_lengthened_or_refused(standing_lab, record_property):
    lab = standing_lab
    lab.reset(Spec(broker_lines=("zookeeper.session.timeout.ms=6000",)))
    lab.load.start()

    refusal = scenario.refuse(lab, "phase1", "-e", "zk_migration_max_session_timeout_ms=7000")
    assert "Raise zk_migration_max_session_timeout_ms" in refusal

    assert "a dead broker is noticed that much later" in scenario.succeed(lab, "phase1,phase2")
    lab.load.start_dest_writer(rate=60)
    scenario.let_the_load_show(lab)
    before = lab.client.registrations(lab.dests[0])
    # The slowest undo: one guard hangs, and the others wait out their timers.
    with held_in(lab, "ABORT", lab.dests[0], "-e", "zk_migration_cutover_attempts=1") as run:
        pass
    assert scenario.wait_until_kafka_is_served(lab) == "observers"
    assert run.result().rc != 0

    scenario.succeed(lab, "phase3")
    assert lab.client.registrations(lab.dests[0]) == before
    assert "SessionTimeout" not in lab.dests[0].read(lab.dests[0].config_path)
    record_property("longest gap", round(scenario.assert_no_harm(lab).dest.longest_gap, 1))
