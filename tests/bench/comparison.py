"""zxid_check beside a bare pipelined kazoo walk of the same four servers."""

import scenario
from bench import trees
from bench.figures import RUNS, seconds_of, spread
from lab import Lab

# With one znode, all that is left is the start of Ansible and of the sessions.
ROOTS = {"1 znode": "/bulk/0/0/0/0", "5,000 znodes": "/bulk/0/0", "50,000 znodes": "/bulk/0"}


def run(lab: Lab) -> dict:
    trees.start_moved(lab, 200_000)
    addresses = [host.address for host in lab.sources + lab.dests]

    def ours(root: str) -> None:
        result = scenario.run_module(
            lab, lab.dests[0], "zxid_check", source=addresses[:1], dests=addresses[1:], chroot=root
        )
        assert "equal the source's" in result.output, result.output

    results = {}
    for name, root in ROOTS.items():
        turns = [(seconds_of(lambda: ours(root)), lab.client.python(_bare_walk, addresses, root)) for _ in range(RUNS)]  # noqa: B023
        results[name] = dict(zip(("ours", "bare"), map(spread, zip(*turns, strict=True)), strict=True))
    return results


def _bare_walk(addresses, root):
    """It reads no ACL and compares nothing. Returns its seconds."""
    import contextlib
    import time

    began, stack = time.perf_counter(), [root]
    with contextlib.ExitStack() as sessions:
        clients = [sessions.enter_context(session(address)) for address in addresses]  # noqa: F821
        while stack:
            paths, stack = stack[-200:], stack[:-200]
            asked = [[client.get_async(path) for path in paths] for client in clients]
            nodes, *_ = [[answer.get() for answer in answers] for answers in asked]
            parents = [path for path, (_, stat) in zip(paths, nodes, strict=True) if stat.numChildren]
            listings = [(parent, clients[0].get_children_async(parent)) for parent in parents]
            stack += [f"{parent}/{name}" for parent, names in listings for name in names.get()]
    return time.perf_counter() - began
