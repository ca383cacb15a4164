"""Which commands lead to an agent of configuration management."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host import agents


@pytest.mark.parametrize(
    ("script", "found"),
    [
        ("/opt/puppetlabs/bin/puppet agent --onetime", ["Puppet"]),
        ("flock /run/x ansible-pull -U git://site", ["ansible-pull"]),
        ("exec cinc-client # not salt-call", ["Chef"]),
        ("# puppet agent\ntail /var/log/puppet/agent.log", []),
    ],
)
def test_an_agent_is_found_behind_two_wrappers(tmp_path, script, found):
    (tmp_path / "outer").write_text(f"#!/bin/bash\n. {tmp_path}/inner.sh; {tmp_path}/outer\n")
    (tmp_path / "inner.sh").write_text(script)
    assert agents.named_in([f"17 * * * * root nice {tmp_path}/outer >/dev/null"]) == found
