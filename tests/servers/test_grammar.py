"""Our parsers beside ZooKeeper's own, on seeded random text. Whatever ZooKeeper takes, we must read alike."""

import random
import subprocess
from pathlib import Path

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.endpoints import ConnectString
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.properties import Properties
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest import zoo_cfg
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import ensemble
from lab.software import zookeeper_jars

# IPv6 addresses are written out, as Java prints them.
HOSTS = ["zk", "zk-1.Example.", "under_score", "192.0.2.1", "0.0.0.0", "[fd00:0:0:0:0:0:0:1]", "[zk]"]
ODD_PORTS = ["", "+2888", "02888", "65535", "65536", "-1", "port", "28 88"]


@pytest.fixture(params=["3.8.6", "3.9.6"])
def read_by_zookeeper(request, tmp_path):
    # With an empty file of hosts, Java looks no name up.
    (tmp_path / "hosts").touch()
    flags = [f"-Djdk.net.hosts.file={tmp_path}/hosts", "-Dzookeeper.multiAddress.enabled=true"]
    java = ["java", *flags, "-cp", f"{zookeeper_jars(request.param)}/*", Path(__file__).with_name("ReadConfigs.java")]

    def read(kind, texts):
        done = subprocess.run([*java, kind], input="\n".join([*texts, ""]), capture_output=True, text=True, check=True)
        answers = dict(zip(texts, done.stdout.splitlines(), strict=True))
        taken = {text: answer for text, answer in answers.items() if answer != "refused"}
        assert len(taken) > len(answers) / 5
        return taken

    return read


def port(chance):
    return chance.choice(ODD_PORTS) if chance.random() < 0.15 else str(chance.randrange(1, 9999))


def spelt(endpoints):
    return ",".join(sorted({f"{host}#{number}" for host, number in endpoints}))


def test_connect_strings(read_by_zookeeper):
    chance = random.Random(1)

    def server():
        with_port = f"{chance.choice([*HOSTS, 'fd00::1'])}:{port(chance)}"
        return (
            chance.choice(["", "", " "]) + chance.choice([chance.choice(HOSTS), with_port]) + chance.choice(["", " "])
        )

    def text():
        servers = chance.choice([",", ",", ",,"]).join(server() for _ in range(chance.randint(1, 4)))
        return servers + chance.choice(["", "/", "/kafka", "/a/b.c", "/x,y", "/with space", "/kafka/", "//", "/a/.."])

    for each, theirs in read_by_zookeeper("connect", [text() for _ in range(3000)]).items():
        ours = ConnectString.parse(each)
        assert f"{spelt(ours.endpoints)} {ours.chroot}" == theirs, each


def test_server_lines(read_by_zookeeper):
    chance = random.Random(2)

    def address():
        role = chance.choice(["", "", ":observer", ":PARTICIPANT", ": Observer ", ":", ":voter"])
        return f"{chance.choice(HOSTS)}:{port(chance)}:{port(chance)}{role}"

    def text():
        addresses = "|".join(address() for _ in range(chance.choice([1, 1, 2, 3]))) + chance.choice(["", "", "|"])
        client = chance.choice(["", ";", f";{port(chance)}", f";{chance.choice(HOSTS)}:{port(chance)}", ";2181;"])
        return (
            f"server.{chance.choice(['1', '07', '+3', '0', 'x'])}{chance.choice(['=', ' : ', ' '])}{addresses}{client}"
        )

    for each, theirs in read_by_zookeeper("server", [text() for _ in range(3000)]).items():
        [(number, member)] = ensemble.members(Properties.parse(each.encode()).values).items()
        ports = (spelt((a["host"], a[key]) for a in member.addresses) for key in ("quorum_port", "election_port"))
        role = "PARTICIPANT" if member.votes else "OBSERVER"
        assert " ".join([str(number), *ports, role, spelt(filter(None, [member.client]))]) == theirs, each


def test_cons_is_allowed_whatever_the_whitelist_was(read_by_zookeeper):
    chance = random.Random(3)
    texts = [
        "".join(chance.choices(["cons", "srvr", "*", ",", ",", " ", ";"], k=chance.randrange(6))) for _ in range(300)
    ]

    def written(text):
        settings = zoo_cfg.participant_settings({zoo_cfg.WHITELIST: text}, zoo_cfg.ClientPorts(None, None), [])
        return settings.get(zoo_cfg.WHITELIST, text)

    before = read_by_zookeeper("whitelist", texts)
    assert [text for text in texts if (written(text) == text) != (before[text] == "true")] == []
    assert set(read_by_zookeeper("whitelist", list(map(written, texts))).values()) == {"true"}
