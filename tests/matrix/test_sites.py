"""Sites that differ from the lab in how the source is named and set up. Each needs nothing but host names."""

import re

import pytest
import scenario
import sites
from lab import Host, configs, containers, in_parallel, wait_until
from matrix.migration import spec
from sabotage import reject


def move_brokers(lab):
    lab.load.start()
    scenario.succeed(lab, "preflight,phase1,phase2", inventory=lab.inventory_without_source)


def finish(lab):
    """Returns what the runs printed."""
    alone = {"inventory": lab.inventory_without_source}
    before = lab.client.registrations(lab.dests[0])
    output = scenario.succeed(lab, "phase3,verify", **alone)
    assert "attempt 1: promoted" in output
    scenario.assert_migrated(lab)
    scenario.assert_fenced(lab)
    assert lab.client.registrations(lab.dests[0]) == before
    output += scenario.succeed(lab, "cleanup", **alone)
    assert "the migration is complete" in output
    assert re.findall(r"zkCli.sh -server (\w+)\d:2181 deleteall /kafka/brokers/topics", output) == ["source"]
    scenario.assert_no_harm(lab)
    return output


@pytest.mark.parametrize("kind", ["a DNS alias", "a load balancer"])
def test_a_name_for_the_source_that_is_pointed_at_the_dests_after_phase2(lab, kind):
    def point_at(targets):
        if kind == "a DNS alias":
            sites.point_name(lab, "zookeeper.site", targets)
        else:
            sites.balance(lab, 2999, targets)

    lab.reset(spec())
    point_at(lab.sources)
    sites.restart_brokers_with(lab, ["zookeeper.site:2181/kafka" if kind == "a DNS alias" else "client:2999/kafka"] * 3)
    move_brokers(lab)
    point_at(lab.dests)

    before = scenario.pids(lab.brokers)
    assert "now leads to the dest" in scenario.refuse(lab, "rollback")
    assert scenario.pids(lab.brokers) == before
    hidden = [
        (program, f"OUTPUT -p tcp -d {s.name} -j REJECT") for program in ("iptables", "ip6tables") for s in lab.sources
    ]
    reject(lab.brokers[0], *hidden)
    assert "no server of the source answers at its own name" in scenario.refuse(lab, "phase3")
    reject(lab.brokers[0], *hidden, verb="-D")

    finish(lab)


@pytest.mark.parametrize(("version", "behind_it"), [("3.8.6", 1), ("3.4.14", 3)])
def test_an_alias_that_is_pointed_at_the_dests_after_phase3_hides_no_late_write(lab, version, behind_it):
    unsealed, alone = sites.variables(seal=False), {"inventory": lab.inventory_without_source}
    lab.reset(spec(source_version=version, kafka_version="2.8.2", brokers=1))
    sites.point_name(lab, "zookeeper.site", lab.sources[:behind_it])
    sites.restart_brokers_with(lab, ["zookeeper.site:2181/kafka"])
    scenario.succeed(lab, "phase1,phase2,phase3", *unsealed, **alone)
    sites.point_name(lab, "zookeeper.site", lab.dests)
    lab.client.put_znodes(lab.sources[0], {"/kafka/late": ""})

    assert "/kafka/late was created" in scenario.refuse(lab, "verify", *unsealed, **alone)


def test_brokers_that_run_beside_the_source_and_call_it_localhost(lab):
    lab.reset(spec())
    with sites.sources_on_the_brokers_hosts(lab):
        alone, first = "localhost:2181/kafka", "localhost:2181,source1:2181,source2:2181/kafka"
        for broker, connect in zip(lab.brokers, (alone, alone, first), strict=True):
            sites.set_connect(broker, connect)
        in_parallel(Host.start, lab.brokers)
        lab.client.wait_until_in_sync(lab.sources[0])

        move_brokers(lab)

        assert "localhost" not in finish(lab)


def test_the_authorizer_moves_too_and_any_other_setting_is_refused(lab):
    source = configs.source_connect(spec())
    lines = (
        "authorizer.class.name=kafka.security.authorizer.AclAuthorizer",
        "allow.everyone.if.no.acl.found=true",
        f"authorizer.zookeeper.url={source}",
        "plugin.for.another.tenant=source1:2181/tenant",
    )
    lab.reset(spec(broker_lines=lines))
    originals = [broker.read(broker.config_path) for broker in lab.brokers]
    scenario.succeed(lab, "phase1,phase2", *sites.variables(roll_max_brokers=1))
    assert sum("authorizer.zookeeper.url=dest1" in broker.read(broker.config_path) for broker in lab.brokers) == 1
    scenario.succeed(lab, "rollback")
    assert [broker.read(broker.config_path) for broker in lab.brokers] == originals

    broker = lab.brokers[1]
    broker.run(f"echo reporter.metadata={lab.sources[2].address}:2181/kafka >> {broker.config_path}")
    assert "broker2: Its reporter.metadata points at Kafka's znodes" in scenario.refuse(lab, "preflight")
    broker.write(broker.config_path, originals[1])

    move_brokers(lab)
    finish(lab)

    for broker in lab.brokers:
        peers = broker.run("ss -Htn state established 'dport = :2181'").stdout
        assert len(peers.splitlines()) == 2
        assert not [s for s in lab.sources if f"{s.address}]:" in peers or f"{s.address6}]:" in peers]


def test_a_source_with_two_addresses_a_server_and_weighted_groups(lab):
    second = {n: f"[{containers.ipv6_address(f'source{n}')}]:2889:3889" for n in (1, 2, 3)}
    members = [f"server.{n}={containers.ipv4_address(f'source{n}')}:2888:3888|{second[n]}" for n in second]
    flags = [f"-Dzookeeper.multiAddress.{flag}" for flag in ("enabled=true", "reachabilityCheckEnabled=false")]
    groups = ("group.1=1:2:3", "weight.1=2", "weight.2=2", "weight.3=1")
    lab.reset(spec(brokers=1, source_lines=(*members, *groups), jvm_flags=(*spec().jvm_flags, *flags)))
    dest = lab.dests[0]

    def restart_with(edit):
        dest.run(f"sed -i {edit} /etc/default/zookeeper; systemctl restart zookeeper")
        lab.client.wait_until_serving([dest])

    scenario.succeed(lab, "phase1,phase2", inventory=lab.inventory_without_source)
    observer_config = dest.read(dest.config_path)
    scenario.succeed(lab, "phase3", inventory=lab.inventory_without_source)

    probe = f"nc -z -w 1 {lab.sources[0].address6} 3889"
    assert [host.run(probe, check=False).returncode for host in (lab.client, dest)] == [0, 1]
    assert observer_config.count(":2889:3889") == 3
    assert {"weight.1=2", "weight.3=1"} <= set(observer_config.split())
    assert "weight" not in dest.read(dest.config_path)

    lab.reset()
    restart_with("s/multiAddress.enabled=true/x=y/")
    assert "dest1: The source's servers have several addresses" in scenario.refuse(lab, "preflight")


def test_a_whitelist_with_spaces_in_place_of_commas(lab):
    lab.reset(spec(brokers=1, dest_lines=("4lw.commands.whitelist=srvr cons",)))

    scenario.succeed(lab, "phase1,phase2,phase3")

    scenario.assert_migrated(lab)


def test_t13_a_tenants_session_with_30000_ephemerals_expires_on_the_dest(lab):
    lab.reset(spec(source_version="3.5.10", brokers=1))
    hoard = """
        client.create("/hoard")
        for batch in range(30):
            transaction = client.transaction()
            for number in range(1000):
                transaction.create(f"/hoard/{batch}-{number}-{'x' * 100}", ephemeral=True)
            transaction.commit()
    """
    sites.start_client(lab, "tenant", lab.sources[0], hoard)
    scenario.succeed(lab, "phase1,phase2,phase3")
    before = scenario.pids(lab.dests), lab.client.registrations(lab.dests[0])

    def have_expired():
        answers = in_parallel(Host.srvr, lab.dests)
        assert all(answers)
        return all(int(answer["Node count"]) < 1000 for answer in answers)

    wait_until(have_expired, "the tenant's session to expire")

    assert (scenario.pids(lab.dests), lab.client.registrations(lab.dests[0])) == before
    lab.dests[0].run("systemctl restart zookeeper")
    lab.client.wait_until_serving(lab.dests)
