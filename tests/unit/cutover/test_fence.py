import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import fence

CHAIN = fence.fence(["192.0.2.1"], [2888], [3889])
REJECT = "-j REJECT --reject-with tcp-reset"
JUMPS = [f"-A INPUT -j {fence.FENCE}", f"-A OUTPUT -j {fence.FENCE}"]
USERS_RULE = "-A INPUT -m state --state ESTABLISHED -j ACCEPT"


def rules_of(chain):
    return [line for line in chain.script("").splitlines() if line.startswith("-A ")]


def test_the_fence_cuts_only_zookeepers_ports_both_ways():
    assert CHAIN.rules == [
        "-p tcp --tcp-flags RST RST -j RETURN",
        f"-d 192.0.2.1 -p tcp --dport 2888 {REJECT}",
        f"-s 192.0.2.1 -p tcp --sport 2888 {REJECT}",
        f"-s 192.0.2.1 -p tcp --dport 3889 {REJECT}",
        f"-d 192.0.2.1 -p tcp --sport 3889 {REJECT}",
    ]


@pytest.mark.parametrize(("ip_version", "bare_packet"), [(4, 52), (6, 72)])
def test_the_client_block_lets_only_the_probe_and_goodbyes_through(ip_version, bare_packet):
    rules = fence.client_block(ip_version, [2181], 40000).rules
    assert [rule for rule in rules if "40000" in rule and " lo " in rule] == rules[:4]
    assert sum(f"FIN FIN -m length --length 0:{bare_packet} " in rule for rule in rules) == 1
    assert rules[-2:] == [
        f"-m addrtype --dst-type LOCAL -p tcp --dport 2181 {REJECT}",
        f"-m addrtype --src-type LOCAL -p tcp --sport 2181 {REJECT}",
    ]


@pytest.mark.parametrize(
    ("lines", "stands"),
    [
        ([*JUMPS, USERS_RULE, *rules_of(CHAIN)], True),
        ([f"-A INPUT -j {fence.CLIENTS}", *JUMPS, *rules_of(CHAIN)], True),
        ([USERS_RULE, *JUMPS, *rules_of(CHAIN)], False),
        ([JUMPS[0], *rules_of(CHAIN)], False),
        ([*JUMPS, *rules_of(CHAIN)[:-1]], False),
        ([*JUMPS, *rules_of(fence.fence(["192.0.2.2"], [2888], [3889]))], False),
        ([], False),
    ],
)
def test_a_chain_stands_only_when_it_is_whole_and_first(lines, stands):
    assert CHAIN.stands_in("\n".join(lines)) is stands


def test_putting_it_up_again_moves_its_jumps_to_the_front_in_one_transaction():
    assert CHAIN.script("\n".join([USERS_RULE, JUMPS[0]])).splitlines() == [
        "*filter",
        f":{fence.FENCE} - [0:0]",
        f"-D INPUT -j {fence.FENCE}",
        *rules_of(CHAIN),
        f"-I INPUT 1 -j {fence.FENCE}",
        f"-I OUTPUT 1 -j {fence.FENCE}",
        "COMMIT",
    ]


def test_removal_touches_no_other_rule():
    listing = "\n".join([f"-N {fence.FENCE}", f"-A INPUT -j {fence.CLIENTS}", *JUMPS, USERS_RULE])
    assert fence.exists(fence.FENCE, listing)
    assert not fence.exists(fence.CLIENTS, listing)
    assert fence.removal(fence.FENCE, listing).splitlines() == [
        "*filter",
        f"-D INPUT -j {fence.FENCE}",
        f"-D OUTPUT -j {fence.FENCE}",
        f"-F {fence.FENCE}",
        f"-X {fence.FENCE}",
        "COMMIT",
    ]
