import json
import shutil
from pathlib import Path

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.journal import FORMAT, Journal


@pytest.fixture
def journal(tmp_path):
    return Journal(str(tmp_path), "dest")


def names(journal):
    return [event["event"] for event in journal.events()]


def append(journal, content):
    with journal.path.open("ab") as file:
        file.write(content)


def test_reading_creates_nothing(journal):
    assert (journal.events(), journal.last("armed")) == ([], {})
    assert not journal.directory.exists()


def test_last_is_the_newest_of_the_names(journal):
    for number, name in enumerate("abac"):
        journal.record(name, number=number, text="two\nlines")
    assert journal.last("a", "b")["number"] == 2


def test_only_its_owner_can_read_it(journal):
    journal.record("a")
    assert [path.stat().st_mode & 0o777 for path in (journal.directory, journal.path)] == [0o700, 0o600]


@pytest.mark.parametrize("torn", [b'{"form', b'{"format": 1, "event": "' + b"long" * 100, bytes(500)])
def test_a_torn_tail_is_ignored_and_written_over(journal, torn):
    journal.record("a")
    append(journal, torn)
    assert names(journal) == ["a"]
    journal.record("b")
    journal.record("c")
    assert names(journal) == ["a", "b", "c"]


def test_events_go_into_reserved_space(journal):
    journal.record("a")
    size = journal.path.stat().st_size
    journal.reserve(1000)
    journal.record("b")
    assert journal.path.stat().st_size == size + 1000
    assert names(journal) == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [(b'{"format": %d}' % (FORMAT + 1), "newer release"), (b"{", "Line 2 of"), (b"[]", "Line 2 of")],
)
def test_a_line_that_cannot_be_understood_is_refused(journal, line, complaint):
    journal.record("a")
    append(journal, line + b"\n")
    with pytest.raises(MigrationError, match=complaint):
        journal.events()


def test_a_journal_in_format_1_always_opens(journal):
    journal.directory.mkdir()
    shutil.copy(Path(__file__).with_name("journal-format-1.jsonl"), journal.path)
    journal.record("settled")
    assert names(journal) == ["state", "frozen", "verdict", "settled"]
    assert journal.last("state")["accepted_epoch"] == 1


def test_format_1_is_read_under_todays_names_and_with_ids_as_numbers(journal):
    observing = {"source_servers": [{"id": 1, "host": "s1"}]}
    route = {"source_connect": "alias:2281/kafka", "dest_connect": "d1/kafka", "dest_ids": {"d1": 41}}
    witness = {"brokers": {"1": ["0x1f", "0x8100000000000001"]}, "controller_epoch": 2}
    events = [
        {"event": "adopted"},
        {"event": "configured", "joined": {"observing": observing, "route": route}},
        {"event": "armed", "order": {"attempt": 1, "witness": witness}},
        {"event": "state", "mark": "0x100000020", "last_zxid": "0x100000021"},
        {"event": "started", "setback": "Kafka failed (The start command failed with status 1: SECRET)"},
    ]
    journal.directory.mkdir()
    journal.path.write_text("".join(json.dumps({"format": 1, **event}) + "\n" for event in events))

    backed_up, configured, armed, state, started = journal.events()

    assert backed_up["event"] == "backed_up"
    assert configured["joined"] == {
        "observing": observing | {"source_groups": {}},
        "topology": route | {"source_endpoints": ["s1:2281"]},
    }
    assert armed["plan"]["registrations"]["brokers"] == {"1": [0x1F, 0x8100000000000001]}
    assert (state["mark"], state["last_zxid"]) == (0x100000020, 0x100000021)
    assert started["failure"] == "Kafka failed (The start command failed with status 1."
