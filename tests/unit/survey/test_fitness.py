"""What preflight makes of a dest's set-up and of the source's, from made-up reports."""

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest import setup
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.processes import Process
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._survey import checks
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import ensemble
from unit.stand_ins import MadeUp
from unit.survey.made_up import S1

PLAIN = MadeUp(
    {
        "quorum_tls": False,
        "takes_both": False,
        "knows_quorum_sasl": False,
        "quorum_sasl": None,
        "max_buffer": 0xFFFFF,
        "extended_types": False,
        "multi_address": False,
        "tick_ms": 2000,
        "sync_limit": 5,
    }
)
FIT = MadeUp(
    {
        "version": None,
        "heap_bytes": 1 << 30,
        "free_bytes": 1 << 34,
        "max_connections": 60,
        "free_bytes_for_copy": 1 << 34,
        "problems": [],
        "binds_its_address": True,
        "firewall_problem": None,
    }
)
QUORUM_SASL = {f"quorum.auth.{key}": "true" for key in ("enableSasl", "serverRequireSasl")}


def given(reports, dest=(), source=(), **fitness):
    reports.dests["d1"]["fitness"] = FIT | {"setup": PLAIN | dict(dest)} | fitness
    reports.source_hosts["s1"] = MadeUp(
        {
            "setup": PLAIN | dict(source),
            "server_lines": {},
            "ignores_acls": False,
            "unshareable": [],
        }
    )
    return reports


def jvm(*flags):
    return Process(0, ("java", *flags), 0)


def test_a_fit_dest_has_no_finding(reports):
    assert checks.findings(given(reports).situation()) == []


def test_a_source_that_takes_both_suits_a_dest_without_tls(reports):
    assert given(reports, source={"quorum_tls": True, "takes_both": True}).refusal("preflight") == ""


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"source": {"quorum_sasl": "kerberos"}}, "s1: Its quorum uses Kerberos"),
        ({"source": {"quorum_sasl": "digest"}}, "d1: The source's quorum wants SASL"),
        ({"dest": {"quorum_sasl": "digest"}}, "d1: The source's quorum has no SASL"),
        ({"source": {"quorum_tls": True}}, "d1: Its sslQuorum is not the source's"),
        ({"source": {"extended_types": True}}, "d1: The source has extendedTypesEnabled=true"),
        ({"source": {"max_buffer": 4 << 20}}, "-Djute.maxbuffer=4194304"),
        ({"source": {"tick_ms": 20000}}, "d1: It would give up on the source between two pings"),
        ({"free_bytes_for_copy": 1 << 20}, "d1: zk_migration_state_dir needs 17 MiB"),
        ({"heap_bytes": 1000}, "d1: Its heap is too small"),
        ({"free_bytes": 1 << 20}, "d1: Its data directories need 129 MiB"),
        ({"binds_its_address": False}, "d1: It cannot listen at d1"),
    ],
)
def test_preflight_refuses(reports, changes, message):
    assert message in given(reports, **changes).refusal("preflight")


def test_a_write_that_the_leader_has_seen_sets_the_buffer_with_no_login_to_the_source(reports):
    given(reports).source_hosts.clear()
    reports.source["serving"][S1]["largest_write"] = 2000000
    assert reports.refusal("preflight") == ""
    reports.source["serving"][S1]["largest_write"] = 3000000
    assert "-Djute.maxbuffer=1500000" in reports.refusal("preflight")


def test_a_stopped_dest_is_judged_by_its_jar(reports):
    given(reports, version="3.9.3").dests["d1"].update(serving=None, running=False)
    assert "d1: It has ZooKeeper 3.9.3" in reports.refusal("preflight")


@pytest.mark.parametrize(("module", "kind"), [("Krb5LoginModule", "kerberos"), ("DigestLoginModule", "digest")])
def test_only_the_quorums_section_of_a_jaas_file_counts(tmp_path, module, kind):
    jaas = tmp_path / "jaas.conf"
    jaas.write_text(
        "Server { x.Krb5LoginModule required; };\n/* QuorumServer { x.Krb5LoginModule required; }; */\n"
        f"QuorumServer {{\n  // x.Krb5LoginModule required\n  x.{module} required;\n}};\n"
    )
    process = jvm(f"-Djava.security.auth.login.config=file:{jaas}")
    assert setup.Setup(QUORUM_SASL, process, side="server").quorum_sasl == kind


@pytest.mark.parametrize(("flag", "size"), [("0x400000", 4 << 20), ("4194304", 4 << 20), ("4M", 0xFFFFF)])
def test_the_buffer_is_read_as_java_reads_it(flag, size):
    assert setup.Setup({}, jvm(f"-Djute.maxbuffer={flag}"), side="server").max_buffer == size


@pytest.mark.parametrize(
    ("flags", "size"),
    [(["-Xmx1000m", "-Xmx2G"], 2 << 30), (["-XX:MaxHeapSize=4096"], 4096), (["-XX:MaxRAMPercentage=50"], None)],
)
def test_the_heap(flags, size):
    assert setup.heap_bytes(jvm(*flags)) == size


def test_a_server_that_calls_itself_0_0_0_0_gets_its_name_from_another():
    views = [{"server.1": "0.0.0.0:1:2", "server.2": "b:1:2"}, {"server.1": "a:1:2", "server.2": "0.0.0.0:1:2"}]
    assert ensemble.without_wildcards(views) == {"server.1": "a:1:2", "server.2": "b:1:2"}


@pytest.mark.parametrize("lines", ["server.1=a:1:2,server.2=b:1:2", ["server.1=a:1:2", "server.2 = b:1:2"]])
def test_source_servers_may_come_as_yaml_or_the_command_line_gives_them(reports, lines):
    reports.variables["source_servers"] = lines
    assert reports.situation().hosts.source_lines == {"server.1": "a:1:2", "server.2": "b:1:2"}


def test_source_servers_without_their_ids_are_refused(reports):
    reports.variables["source_servers"] = ["a:2888:3888"]
    with pytest.raises(MigrationError, match=r"like server\.1="):
        _ = reports.situation().hosts.source_lines


def test_a_switch_is_on_in_any_case_and_the_file_beats_the_flag():
    process = jvm("-Dzookeeper.extendedTypesEnabled=false")
    assert setup.Setup({"extendedTypesEnabled": "True"}, process, side="server").extended_types
