import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import mesh
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.mesh import Sighting
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover.protocol import State
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.waiting import poll

KEY = b"this attempt"
PATIENCE = 10


@pytest.fixture
def servers():
    with ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)]
    return [{"id": 21 + n, "host": "127.0.0.1", "quorum_port": port} for n, port in enumerate(ports)]


@pytest.fixture
def pool():
    with ThreadPoolExecutor(3) as pool:
        yield pool


def hears(guard, state, hosts):
    return poll(lambda: guard.hosts_in(state) == hosts, PATIENCE)


def hang_up(pool, guards):
    list(pool.map(lambda guard: guard.close(PATIENCE), guards))


def dial(server):
    link = socket.socket()
    link.settimeout(PATIENCE)
    if link.connect_ex((server["host"], server["quorum_port"])) == 0:
        return link
    link.close()
    return None


def test_three_guards_meet_agree_on_the_mark_and_free_their_ports(servers, pool):
    guards = list(pool.map(lambda own: mesh.connect(own, servers, KEY, PATIENCE), servers))
    assert [dial(server) for server in servers] == [None] * 3
    guards[0].tell(State.READY, 99)
    for guard, zxid in zip(guards, (5, 7, 6), strict=True):
        guard.tell(State.DRAINED, zxid)
    hang_up(pool, guards)
    for guard in guards:
        assert (guard.heard(), guard.mark(), guard.is_alone) == ({State.DRAINED: 3, State.READY: 1}, 7, True)


def test_news_crosses_a_missing_link(pool):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pairs = [(socket.create_connection(listener.getsockname()), listener.accept()[0]) for _ in range(2)]
    left, right = mesh.Mesh(1, {2: pairs[0][0]}), mesh.Mesh(3, {2: pairs[1][0]})
    middle = mesh.Mesh(2, {1: pairs[0][1], 3: pairs[1][1]})
    left.tell_of(Sighting.ON_STANDBY, [7, 2**63])
    left.tell(State.COMMIT, 0)
    assert hears(right, State.COMMIT, {1})
    assert right.sessions(Sighting.ON_STANDBY) == {7, 2**63}
    assert right.sessions(Sighting.ON_HOLDER) == set()
    hang_up(pool, [left, middle, right])
    assert all(guard.is_alone for guard in (left, middle, right))


def test_a_guard_with_nothing_to_say_is_heard_and_a_silent_link_is_not(pool):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pairs = [(socket.create_connection(listener.getsockname()), listener.accept()[0]) for _ in range(2)]
    guard, peer = mesh.Mesh(1, {2: pairs[0][0], 3: pairs[1][0]}), mesh.Mesh(2, {1: pairs[0][1]})
    at_first = dict(guard.last_heard)
    assert poll(lambda: guard.last_heard[2] > at_first[2], PATIENCE)
    assert guard.last_heard[3] == at_first[3]
    pairs[1][1].close()
    hang_up(pool, [guard, peer])


def test_guards_with_different_keys_do_not_meet(servers, pool):
    pair = servers[:2]
    meetings = [pool.submit(mesh.connect, own, pair, bytes([own["id"]]), 0.5) for own in pair]
    for meeting in meetings:
        with pytest.raises(MigrationError, match="was not met"):
            meeting.result()


def test_a_stray_connection_is_turned_away_and_the_guards_still_meet(servers, pool):
    pair = servers[:2]
    waiting = pool.submit(mesh.connect, pair[0], pair, KEY, PATIENCE)
    with poll(lambda: dial(pair[0]), PATIENCE, interval=0.01) as stray:
        stray.sendall(b"x" * 49)
        assert len(stray.makefile("rb").read()) == 49  # A challenge and a proof, then the end.
    guards = [mesh.connect(pair[1], pair, KEY, PATIENCE), waiting.result()]
    guards[0].tell(State.ARMED, 0)
    assert hears(guards[1], State.ARMED, {22})
    hang_up(pool, guards)
