import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from unit.kafka.fake_kafka import FakeKafka, placement
from unit.roll.fake_roll import FakeRoll, report, request

INTERRUPTED = {"is_interrupted": True, "was_told_to_stop": True}
RESTARTED = {"needs_edit": False, "is_ours": True, "has_finished": True}


@pytest.fixture
def kafka():
    return FakeKafka(set(range(1, 7)), placement(6, 60))


@pytest.fixture
def plan(kafka, tmp_path):
    def make(changes=None, without=(), **options):
        reports = [report(id_, **(changes or {}).get(id_, {})) for id_ in range(1, 7) if id_ not in without]
        return FakeRoll(kafka, request(*reports, **{"max_parallel": 2, **options}), tmp_path).plan

    return make


def hosts_of(plan):
    return sorted(host for batch in plan.batches for host in batch)


def test_the_canary_is_the_broker_that_would_otherwise_go_alone(plan):
    assert plan().batches == [["b4"], ["b2", "b5"], ["b3", "b6"], ["b1"]]


def test_a_broker_with_no_partitions_is_not_the_canary(kafka, plan):
    kafka.replicas = {key: each for key, each in kafka.replicas.items() if 4 not in each}
    for cap in (1, 2, 3):
        batches = plan(max_parallel=cap).batches
        assert batches[0] != ["b4"]
        assert len(batches[0]) == 1


def test_a_cluster_under_a_kraft_controller_is_refused(kafka, plan):
    kafka.controller, kafka.kraft_epoch = 3000, 0
    with pytest.raises(MigrationError, match="migrating to KRaft"):
        plan()


def test_the_risk_of_excusing_a_partition_that_is_out_of_sync_is_told(kafka, plan):
    kafka.replicas["frail", 0] = [1, 2]
    assert "unclean" not in str(plan(excused_topics=["frail"]).lines)
    kafka.isr["frail", 0] = [1]
    assert "frail-0. They may go offline, and with unclean" in str(plan(excused_topics=["frail"]).lines)


@pytest.mark.parametrize(("brokers", "cap", "batches"), [(18, 1, 18), (60, 3, 22), (120, 6, 22)])
def test_the_default_cap_is_a_twentieth(tmp_path, brokers, cap, batches):
    ids = range(1, brokers + 1)
    kafka = FakeKafka(set(ids), placement(brokers, 50 * brokers))
    found = FakeRoll(kafka, request(*map(report, ids)), tmp_path).plan.batches
    assert max(map(len, found)) == cap
    assert len(found) <= batches + 1


def test_a_placement_with_no_parallelism_is_pointed_out(kafka, plan):
    assert "no parallelism" not in str(plan().lines)
    kafka.replicas = placement(6, 60, rackless_share=1)
    assert len(plan().batches) == 6
    assert "no parallelism" in str(plan().lines)


def test_max_brokers_leaves_the_rest_for_later(plan):
    found = plan(max_brokers=2)
    assert (found.batches, found.left_over) == ([["b4"], ["b2"]], ["b5", "b3", "b6", "b1"])


def test_every_refusal_comes_at_once(kafka, plan):
    kafka.stop(2)
    kafka.live.add(9)
    kafka.replicas |= {("single", 0): [1], ("pair", 0): [1, 3], ("orphan", 0): [1, 3, 8]}
    with pytest.raises(MigrationError) as refusal:
        plan({3: {"cluster_id": "other"}, 4: {"problems": ["odd"]}}, silent={"b7": "no route"})
    for part in (
        "b2 (broker 2) is dead",
        "b7 cannot be inspected (no route)",
        "Broker 8 is dead but holds replicas",
        "Broker 9 is registered",
        "b3 belongs to another cluster",
        "b4: odd",
        "zk_migration_excused_topics: pair, single",
    ):
        assert part in str(refusal.value)


def test_an_excused_broker_does_not_excuse_the_partitions_that_need_it(kafka, plan):
    kafka.stop(2)
    options = {"without": [2], "silent": {"b2": "no route"}, "excused_brokers": ["b2"]}
    with pytest.raises(MigrationError, match=r"below min\.insync\.replicas"):
        plan(**options)
    kafka.min_isr["brokers/<default>"] = 1
    assert hosts_of(plan(**options)) == ["b1", "b3", "b4", "b5", "b6"]


@pytest.mark.parametrize("name", ["b2", "2"])
def test_a_silent_host_is_excused_by_name_or_id_but_covers_no_stranger(kafka, plan, name):
    options = {"without": [2], "silent": {"b2": "no route"}, "excused_brokers": [name]}
    assert plan(**options).rules.excused_brokers == {2}
    kafka.live.add(9)
    with pytest.raises(MigrationError, match="Broker 9 is registered"):
        plan(**options)


@pytest.mark.parametrize("name", ["single", "single-0"])
def test_a_partition_is_excused_by_its_own_name_or_its_topics(kafka, plan, name):
    kafka.replicas["single", 0] = [1]
    assert f"Excused: {name}." in plan(excused_topics=[name]).lines


def test_an_interrupted_broker_comes_first_and_finished_ones_not_again(kafka, plan):
    kafka.stop(5)
    found = plan({4: RESTARTED, 2: INTERRUPTED, 5: INTERRUPTED}, hosts=["b1", "b3", "b6"])
    assert found.batches[:2] == [["b5"], ["b2"]]
    assert hosts_of(found) == ["b1", "b2", "b3", "b5", "b6"]


def test_a_broker_that_is_still_starting_is_only_waited_for(kafka, plan):
    kafka.stop(4)
    found = plan({4: RESTARTED})
    assert (found.batches[0], found.already_restarted) == (["b4"], ["b4"])


def test_a_named_broker_is_restarted_though_its_config_is_right(plan):
    found = plan({4: RESTARTED}, hosts=["b4"])
    assert (found.batches, found.already_restarted) == ([["b4"]], [])


def test_a_dead_broker_is_started_only_when_excused(kafka, plan):
    kafka.stop(3)
    with pytest.raises(MigrationError, match=r"b3 \(broker 3\) is dead"):
        plan(hosts=["b2", "b3"])
    assert plan(hosts=["b2", "b3"], excused_brokers=["b3"]).batches == [["b3"], ["b2"]]


def test_a_roll_with_no_settings_is_finished_before_a_new_one_begins(plan):
    done = {**RESTARTED, "roll": 500.0, "started_at": 501.0}
    resumed = plan({4: done, 2: done}, has_settings=False)
    assert (hosts_of(resumed), resumed.roll) == (["b1", "b3", "b5", "b6"], 500)
    added_since = {"started_at": 900.0}
    new = plan({**dict.fromkeys(range(1, 6), done), 6: added_since}, has_settings=False)
    assert (len(hosts_of(new)), new.roll) == (6, 1000)


def in_racks(rackless_share, racks=3):
    ids = range(1, 31)
    return FakeKafka(set(ids), placement(30, 1500, rackless_share), racks={each: f"r{each % racks}" for each in ids})


def planned(kafka, directory):
    return FakeRoll(kafka, request(*map(report, kafka.live), max_parallel=10), directory).plan


def test_partitions_that_ignore_racks_are_named_with_what_moving_them_would_save(tmp_path):
    kafka = in_racks(0.04)
    astray = sorted(key for key, replicas in kafka.replicas.items() if len({each % 3 for each in replicas}) < 3)
    plan, once_moved = planned(kafka, tmp_path), planned(in_racks(0), tmp_path)

    [advice] = [line for line in plan.lines if "rack" in line]

    assert advice.startswith(f"Kafka has {len(astray)} partitions ({'{}-{}'.format(*astray[0])}, ")
    assert "in the topics topic0, topic1, topic2." in advice
    assert advice.endswith(f"about {len(once_moved.batches)} batches instead of {len(plan.batches)}.")
    assert len(plan.batches) > 2 * len(once_moved.batches)


@pytest.mark.parametrize(("rackless_share", "racks"), [(0, 3), (0.04, 2)])
def test_racks_go_unmentioned_where_they_are_kept_to_or_are_too_few(tmp_path, rackless_share, racks):
    assert "rack" not in str(planned(in_racks(rackless_share, racks), tmp_path).lines)
