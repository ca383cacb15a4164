"""The report, from made-up journals."""

import json
from html.parser import HTMLParser

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._report import history
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._report.page import render
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey.overview import overview

MARKUP = '<script>alert(1)</script><img src="x">{{ 7 * 7 }}'
PLAN = {"attempt": 1, "timer_seconds": 5.0, "expiry_seconds": 12.0}
READY = {"mark": 0x100000009, "last_zxid": 0x10000000A, "severed_after": 0.04}
DEST = [
    {"time": 1, "event": "backed_up", "config_backup": f"/backups/{MARKUP}", "data": {}},
    {"time": 2, "event": "armed", "plan": PLAN, "data_backup": "/copy"},
    {"time": 3, "event": "state", "state": "ARMED", "seconds": None},
    {"time": 3, "event": "state", "state": "READY", "seconds": 0.1, "trouble": MARKUP, **READY},
    {"time": 4, "event": "finished", "outcome": "promoted", "seconds": 1.3},
]
BROKER = [{"time": 5, "event": "sealing", "path": f"/{MARKUP}/brokers/ids", "acl": [[31, "digest", "kafka:HASH"]]}]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def page(reports):
    status = overview(reports.situation(), is_verified=False)
    status |= {"chroot": f"/{MARKUP}", "findings": [{"where": MARKUP, "text": MARKUP, "blocking": True}]}
    hosts = {"dests": {MARKUP: history.told(DEST), "lost": None}, "brokers": {"b1": history.told(BROKER)}}
    return Page(render({"time": 9, "status": status, "proof": {"holds": False, "text": MARKUP}, **hosts}))


def test_names_from_users_stay_text_and_the_page_loads_nothing(reports):
    shown = page(reports)
    assert shown.text.count(MARKUP) == 11
    assert not [tag for tag, attributes in shown.tags if tag == "script" or {"src", "href"} & set(attributes)]


def test_the_window_is_drawn_to_the_scale_of_the_deadline(reports):
    shown = page(reports)
    bars = {attributes["class"]: attributes["width"] for tag, attributes in shown.tags if tag == "rect"}
    assert bars == {"restart": "10.00%", "gate": "0.77%"}
    assert [attributes["x1"] for tag, attributes in shown.tags if tag == "line"] == ["38.46%", "92.31%"]
    assert all(each in shown.text for each in ("0x100000009", "0x10000000a", "/copy", "could not be read"))


def test_the_hash_in_a_journalled_acl_stays_on_its_host():
    assert "HASH" not in json.dumps(history.told(BROKER))


def test_secrets_that_the_first_release_journalled_stay_on_their_host(tmp_path):
    settings = {"confluent.license": "SECRET", "num.io.threads": "4"}
    events = [
        {"time": 1, "event": "edited", "settings": settings, "keys": list(settings), "backup": "/b"},
        {"time": 2, "event": "started", "setback": "Kafka failed (The start command failed with status 1: SECRET)"},
    ]
    (tmp_path / "broker").mkdir()
    (tmp_path / "broker/journal.jsonl").write_text("".join(json.dumps({"format": 1, **e}) + "\n" for e in events))
    told = json.dumps(history.read(str(tmp_path), "broker"))
    assert "SECRET" not in told
    assert "Set confluent.license, num.io.threads=4." in told
