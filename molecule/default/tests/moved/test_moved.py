"""After phase 2."""

import scenario


def test_only_the_connect_string_changed_and_it_kept_its_chroot(lab, on):
    for broker in lab.brokers:
        installed = broker.server.files[broker.config_path]
        expected = installed.replace("source1:2181,source2:2181,source3:2181", "dest1:2181,dest2:2181,dest3:2181")
        assert on(broker).file(broker.config_path).content_string == expected != installed


def test_a_dest_opened_each_brokers_session(lab, on):
    dest_ids = {int(on(dest).file("/var/lib/zookeeper/myid").content) for dest in lab.dests}
    brokers = lab.client.registrations(lab.sources[0])["brokers"]
    assert len(brokers) == 3
    assert {broker["ephemeralOwner"] >> 56 & 0xFF for broker in brokers.values()} <= dest_ids


def test_a_second_run_and_a_check_of_phase3_change_nothing(lab, look):
    moved = look(lab.servers)
    assert scenario.changes(scenario.succeed(lab, "phase2")) == 0
    assert scenario.changes(scenario.succeed(lab, "phase3", "--check")) > 0
    assert look(lab.servers) == moved


def test_the_stage_is_set_for_phase3(lab, notes):
    # Rules as users have them, which the fence must get ahead of.
    for dest in lab.dests:
        for program in ("iptables", "ip6tables"):
            for chain in ("INPUT", "OUTPUT"):
                dest.run(f"{program} -A {chain} -m conntrack --ctstate ESTABLISHED -j ACCEPT")
                dest.run(f"{program} -A {chain} -j ACCEPT")
    notes["firewall"] = scenario.firewall(lab.dests[0])
    notes["registrations"] = lab.client.registrations(lab.sources[0])
    lab.load.start_dest_writer()
    assert scenario.serving_form(lab) == "observers"
