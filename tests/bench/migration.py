"""Every tag of a whole migration, by the size of the tree, beside the released code."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched, chain

from bench import trees
from bench.roll_lab import succeeding
from lab import Lab, release
from servers.loopback_site import kafka_znodes, tenant_znodes

SPEC = replace(trees.SPEC, sources=3, source_lines=())
TAGS = ("preflight", "phase1", "phase2", "phase3", "verify", "report", "cleanup")
# Kafka's znodes, and whether it is the released code. Other tenants have half as many again.
CASES = {
    "1,000 znodes": (1000, False),
    "40,000 znodes": (40_000, False),
    "400,000 znodes": (400_000, False),
    "1,000 znodes, 0.1.0": (1000, True),
    "40,000 znodes, 0.1.0": (40_000, True),
}


def run(lab: Lab) -> Iterator[tuple[str, dict]]:
    return ((name, measure(lab, *case)) for name, case in CASES.items())


def measure(lab: Lab, znodes: int, is_released: bool) -> dict:
    lab.reset(SPEC)
    # Beside the broker's own topics, as it could not host so many partitions.
    tree = chain(kafka_znodes(znodes, "/kafka/bulk"), tenant_znodes(znodes * 3 // 2, "/bulk"))
    for some in batched(tree, 100_000, strict=False):
        lab.client.python(_create, lab.sources[0].address, [(path, data.decode()) for path, data in some])
    options = {"cwd": release.checkout()} if is_released else {}
    report = f"zk_migration_report_path={lab.inventory.with_name('report')}"
    before = [source.srvr() for source in lab.sources]
    seconds = {tag: round(succeeding(lab, "--tags", tag, "-e", report, **options), 1) for tag in TAGS}
    requests = [
        (earlier["Mode"], int(source.srvr()["Received"]) - int(earlier["Received"]))
        for source, earlier in zip(lab.sources, before, strict=True)
    ]
    return {"seconds": seconds, "requests": {"all": sum(n for _, n in requests), "leader": dict(requests)["leader"]}}


def _create(address, znodes):
    with session(address) as client:  # noqa: F821
        for first in range(0, len(znodes), 500):
            transaction = client.transaction()
            for path, data in znodes[first : first + 500]:
                transaction.create(path, data.encode())
            assert not any(isinstance(result, Exception) for result in transaction.commit())
