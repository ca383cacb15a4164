"""Which stretches of the source's history count as read, from synthetic logs."""

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import log_findings
from unit.stand_ins import dest_with
from unit.survey.made_up import TOPOLOGY
from unit.zookeeper.txnlog.synthetic import filler, write_log


def test_a_rehearsal_leaves_no_gap_but_a_purge_after_it_does(tmp_path):
    dest = dest_with(tmp_path, "clientPort=2181")
    dest.journal.record("backed_up")
    dest.journal.record("configured", joined={"topology": TOPOLOGY})

    def read_only(first, last):
        log = write_log(tmp_path, first, filler(first, last)) if first else None
        found = log_findings.update(dest_with(tmp_path, "clientPort=2181"), is_promoted=False, check_mode=False)
        if log:
            log.unlink()
        return found.read

    assert read_only(1, 10) == [[1, 10]]
    dest.journal.record("rehearsing", number=1)
    assert read_only(None, None) == [[1, 10]]
    assert read_only(20, 30) == [[1, 30]]
    assert read_only(40, 50) == [[1, 30], [40, 50]]
