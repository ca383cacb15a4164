"""One whole migration under load, and all that must hold after it."""

import time

import scenario
from lab import Spec, in_parallel, security


def spec(**fields):
    return Spec(records_classes=False, **fields)


def migrate(lab, *arguments, **options):
    """Returns all that the runs printed."""
    source, files = _state_of_source(lab), _files(lab)
    lab.load.start()
    output = scenario.succeed(lab, "preflight,phase1,phase2", *arguments, **options)
    # The rehearsal has restarted every dest at once, so the cutover is to take the other way.
    lab.load.start_dest_writer(rate=30, is_quiet=True)
    before = lab.client.registrations(lab.dests[0])
    if lab.spec.kafka_version.startswith("2.3"):
        time.sleep(8)  # It tells ZooKeeper of the roll's changes to the ISRs only once they have stopped for 5 s.
    scenario.let_the_load_show(lab)

    output += scenario.succeed(lab, "phase3,verify", *arguments, **options)

    assert "attempt 1: promoted" in output
    assert scenario.orders(lab.dests[0]) == ["standby"]
    scenario.assert_migrated(lab)
    scenario.assert_fenced(lab)
    assert scenario.wait_until_kafka_is_served(lab) == "voters"
    assert lab.client.registrations(lab.dests[0]) == before
    scenario.assert_no_harm(lab)
    assert _state_of_source(lab) == source
    assert _files(lab) == files
    for dest in lab.dests:
        dest.run(f"! grep -aE 'peerType|syncEnabled|SessionTimeout|observer' {dest.config_path}")
    assert not [password for password in security.PASSWORDS.values() if password in output]
    return output


def _state_of_source(lab):
    return in_parallel(lambda host: (host.pid(), host.run("tail /etc/zookeeper/* -n +1").stdout), lab.sources)


def _files(lab):
    """Each config's owner and mode, any link to it, and every line of it that we have no business with."""
    ours = "server[.]|zookeeper.connect|reconfig|fastleader|4lw|initLimit|sync|quorumListen|peerType|autopurge|jute|  "

    def of(host):
        paths = f"{host.config_path} {host.layout.link}"
        kept = f"LC_ALL=C grep -avE '^({ours})' {host.config_path} | tr -d '\\r' | md5sum"
        return host.run(f"stat -c '%N %U %G %a' {paths}; {kept}").stdout

    return in_parallel(of, lab.dests + lab.brokers)
