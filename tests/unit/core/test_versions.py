import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core import versions


@pytest.mark.parametrize(
    ("version", "timeout"),
    [((), 6000), ((2, 4), 6000), ((2, 5), 18000), ((3, 9), 18000), ((5, 4), 6000), ((5, 5), 18000), ((7, 9), 18000)],
)
def test_the_default_session_timeout_of_kafkas_and_confluents_releases(version, timeout):
    assert versions.kafka_session_timeout_ms(version) == timeout


def test_which_sources_count_observers():
    releases = ["3.4.6", "3.4.12", "3.4.13", "3.5.3", "3.5.4", "3.9.6"]
    assert list(filter(versions.counts_observers, releases)) == ["3.4.6", "3.4.12", "3.5.3"]
