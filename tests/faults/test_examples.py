"""Each public module's examples, as its documentation has them but for the hosts' names."""

import json
import re

import pytest
import scenario
import yaml
from lab.places import CHECKOUT
from roll.watching import watching

pytestmark = pytest.mark.short


def run_examples(lab, module, hosts):
    source = (CHECKOUT / f"plugins/modules/{module}.py").read_text()
    text = re.search(r'EXAMPLES = r"""(.*?)"""', source, re.DOTALL)[1]
    tasks = yaml.safe_load(text.replace("zk-old-", "source").replace("zk-new-", "dest"))
    playbook = lab.inventory.with_name("examples.yml")
    playbook.write_text(json.dumps([{"hosts": hosts, "serial": 1, "gather_facts": False, "tasks": tasks}]))
    result = lab.playbook("-v", playbook=playbook)
    assert result.rc == 0, result.output
    return result.output


def test_the_examples_of_every_public_module(joined):
    lab, dest = joined, joined.dests[0]
    public = {path.stem for path in CHECKOUT.glob("plugins/modules/*.py")} - {"migration_step"}

    def run(module, hosts):
        public.remove(module)
        return run_examples(lab, module, hosts)

    assert "on each of 3 dests equal the source's" in run("zxid_check", "broker1")

    dest.run("mkdir -p /mnt/txnlog; ln -sfn /var/lib/zookeeper /mnt/txnlog/zookeeper")
    lab.client.put_znodes(dest, {"/kafka/example": ""})
    assert run("zk_txnlog_tail", "dest1").count('"paths": ["/kafka/example"]') == 2

    lab.load.start()
    with watching(lab) as sightings:
        run("kafka_rolling_restart", "kafka_brokers")
    assert sightings.outages() == [{1}, {2}, {3}]
    assert sightings.unavailable() == []
    lab.client.wait_until_in_sync(lab.sources[0], timeout=0)
    assert all("num.io.threads=16" in broker.read(broker.config_path) for broker in lab.brokers)
    scenario.assert_no_harm(lab)

    rules = scenario.firewall(dest)
    assert scenario.changes(run("iptables_sever", "dest1")) == 2
    assert scenario.firewall(dest) == rules

    assert scenario.changes(run("zk_observer_config", "dest1")) == 2
    assert dest.read(dest.config_path) == dest.server.files[dest.config_path]
    assert public == set()
