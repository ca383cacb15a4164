"""What a rehearsal's results add up to, and what is taken from a server's log."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._rehearsal.cause import first_error
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._rehearsal.plan import Timings, verdict

TIMED = {"d1": Timings(3.0, 0.01), "d2": Timings(2.0, 0.03), "d3": Timings(1.0, 0.02)}
START = "INFO Reading configuration from: /etc/zookeeper/zoo.cfg\n"


def test_it_passes_with_the_last_starters_election_and_the_slowest_write():
    assert verdict(TIMED, 3) == {"outcome": "passed", "election_seconds": 1.0, "write_seconds": 0.03, "causes": {}}


def test_one_dest_fails_it_though_the_others_have_a_quorum():
    found = verdict({**TIMED, "d2": "It exits."}, 3)
    assert (found["outcome"], found["causes"], found["election_seconds"]) == ("failed", {"d2": "It exits."}, None)


@pytest.mark.parametrize(("results", "size"), [({}, 0), ({}, 3), (TIMED, 5)])
def test_it_has_not_passed_unless_every_dest_was_timed(results, size):
    assert verdict(results, size)["outcome"] == "interrupted"


def test_only_a_known_kind_of_error_since_the_last_start_is_shown():
    earlier = f"{START}java.net.BindException: Address already in use\n"
    harmless = "java.net.ConnectException: Connection refused\njava.io.IOException: password=hunter2\n"
    telling = "Caused by: javax.net.ssl.SSLHandshakeException: Empty client certificate chain.\n"

    assert first_error(earlier + START + harmless + telling) == "SSLHandshakeException: Empty client certificate chain"
    assert first_error(earlier + START + harmless) is None
    assert first_error(telling) is None
