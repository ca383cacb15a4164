"""zxid_check beside a bare pipelined kazoo walk, and what it and the cleanup cost the servers' other clients.

Three source servers and three dests run on loopback, with no Kafka.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cleanup import prune
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import verify
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._observer import copies
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper import bulk
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.compare import Comparison
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.session import connect
from bench.figures import RUNS, seconds_of, spread
from bench.neighbour import p99_with_and_without
from lab.places import CHECKOUT
from servers.loopback_site import Site, fill, finished, kafka_znodes, running_site, start, tenant_znodes
from servers.standalone import session

# The source's version, Kafka's znodes, and how many runs the bare walk gets. Other tenants have half as many again.
CASES = {
    "1,000 znodes": ("3.8.6", 1000, RUNS),
    "40,000 znodes": ("3.8.6", 40_000, RUNS),
    "400,000 znodes": ("3.8.6", 400_000, 1),
    "40,000 znodes, source 3.4": ("3.4.14", 40_000, 1),
}
WITH_NEIGHBOURS = 40_000


def run() -> Iterator[tuple[str, dict]]:
    for name, (version, znodes, bare_runs) in CASES.items():
        with joined(version, znodes) as (site, cut):
            yield name, _measure(site, cut, bare_runs, has_neighbours=znodes == WITH_NEIGHBOURS)


@contextmanager
def joined(version: str, znodes: int) -> Iterator[tuple[Site, int]]:
    with (
        tempfile.TemporaryDirectory() as directory,
        running_site(Path(directory), version, sources=3, dests=3, jvm_flags=["-Xmx2g"]) as site,
    ):
        with session(str(site.leader.endpoint)) as client:
            fill(client, kafka_znodes(znodes))
            fill(client, tenant_znodes(znodes * 3 // 2))
            start(site.dests)
            cut = client.last_zxid
        yield site, cut


def _measure(site: Site, cut: int, bare_runs: int, *, has_neighbours: bool) -> dict:
    ensembles, ours, bare, peaks = site.ensembles, [], [], []
    for number in range(RUNS):
        ours.append(seconds_of(lambda: peaks.append(_zxid_check(site))))
        if number < bare_runs:
            bare.append(seconds_of(lambda: _bare_walk([ensembles.source[1], *ensembles.dests])))
    figures = {"ours": spread(ours), "bare": spread(bare), "peak_mb": max(peaks)}
    with tempfile.TemporaryDirectory() as state_dir:
        Path(state_dir, "dest").mkdir()

        def compare(state_dir: str | None) -> None:
            progress = copies.Progress(Comparison(["/kafka"], ["/kafka"]))
            finished(lambda: copies.check_copies(ensembles, progress, state_dir, with_owners=False, check_mode=False))

        figures["requests"] = {each: _requests(site, lambda: compare(state_dir)) for each in ("first", "later")}
    if has_neighbours:
        follower = next(each for each in site.sources if each.endpoint == ensembles.source[1])
        figures["tenant"] = p99_with_and_without(site.sources, site.dests, follower, lambda: compare(None))
    site.promote()
    search = verify.Search.under("/kafka")
    figures["requests"]["verify"] = _requests(
        site, lambda: finished(lambda: verify.late_writes(ensembles, cut, search))
    )
    if has_neighbours:
        figures["kafka"] = p99_with_and_without(site.dests, site.sources, site.dests[0], lambda: _clean_up(site, cut))
    return figures


def _zxid_check(site: Site) -> int:
    """Returns the peak memory of its largest process, in MB."""
    source, dests, _, chroot = site.ensembles
    options = json.dumps({"source": list(map(str, source)), "dests": list(map(str, dests)), "chroot": chroot})
    command = [Path(sys.executable).with_name("ansible"), "localhost", "-m", "kafka_ops.zk_migration.zxid_check"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*command, "-a", options], cwd=CHECKOUT, text=True, **streams) as process:
        output = process.stdout.read()
        assert "equal the source's" in output, output
        return os.wait4(process.pid, 0)[2].ru_maxrss // 1024


def _requests(site: Site, work) -> dict[str, int]:
    """Less those with which they are counted."""
    leader = site.leader
    before = [each.requests() for each in site.sources]
    work()
    counts = [each.requests() - earlier - 1 for each, earlier in zip(site.sources, before, strict=True)]
    return {"all": sum(counts), "leader": counts[site.sources.index(leader)]}


def _clean_up(site: Site, cut: int) -> None:
    pruning, use = prune.Pruning(unread=["/tenant"]), prune.Use(cut, site.ensembles.dest_ids, {}, [])
    with connect([site.dests[0].endpoint], rest=prune.REST) as dest:
        bulk.try_out(dest)
        finished(lambda: prune.take_steps(dest, use, pruning, deletes=True))
        assert not dest.get("/tenant")


def _bare_walk(endpoints) -> None:
    """It reads no ACL and compares nothing."""
    stack = ["/kafka"]
    with ExitStack() as sessions:
        clients = [sessions.enter_context(session(str(each))) for each in endpoints]
        while stack:
            paths, stack = stack[-200:], stack[:-200]
            asked = [[client.get_async(path) for path in paths] for client in clients]
            nodes, *_ = [[answer.get() for answer in answers] for answers in asked]
            parents = [path for path, (_, stat) in zip(paths, nodes, strict=True) if stat.numChildren]
            listings = [(parent, clients[0].get_children_async(parent)) for parent in parents]
            stack += [f"{parent}/{name}" for parent, names in listings for name in names.get()]
