"""The lab after phase 2, with a tree of a given size. One source and one broker leave the cores to the dests."""

from dataclasses import replace

import scenario
import sites
from lab import Lab, Spec, release

SPEC = Spec(
    sources=1,
    brokers=1,
    source_lines=("standaloneEnabled=false",),
    dest_lines=("maxClientCnxns=0", "4lw.commands.whitelist=srvr,cons"),
    jvm_flags=("-XX:+UseSerialGC", "-Xms1g", "-Xmx2g"),
)


def start_moved(
    lab: Lab, znodes: int, *, has_long_log: bool = False, has_tls: bool = False, by_release: bool = False
) -> None:
    name = f"bench-{znodes}{'-tls' * has_tls}{'-released' * by_release}"
    if lab.has_checkpoint(name):
        lab.restore(name)
    else:
        lab.reset(replace(SPEC, security=("tls", "quorum_tls")) if has_tls else SPEC)
        lab.client.python(_fill, lab.sources[0].address, znodes)
        options = {"cwd": release.checkout()} if by_release else {}
        scenario.succeed(lab, "phase1,phase2", *sites.identity(lab.spec), **options)
        lab.save(name)
    if has_long_log:
        _write_long_log(lab)


def _write_long_log(lab: Lab) -> None:
    lab.client.python(_write_500_mb, lab.sources[0].address)
    for dest in lab.dests:
        lab.client.python("with session(args[0]) as client: client.sync('/')", dest.address)
    # Or the first fsync in the window would pay for all of it.
    lab.client.run("sync")


def _fill(address, znodes):
    """Each holds a partition's state. /bulk/0 has 50,000 of them, and /bulk/0/0 has 5,000."""
    state = b'{"controller_epoch":7,"leader":12,"version":1,"leader_epoch":31,"isr":[12,113,214]}'
    with session(address) as client:  # noqa: F821
        for first in range(0, znodes, 500):
            parent = f"/bulk/{first // 50000}/{first // 5000 % 10}/{first // 500 % 10}"
            client.ensure_path(parent)
            transaction = client.transaction()
            for number in range(500):
                transaction.create(f"{parent}/{number}", state)
            transaction.commit()


def _write_500_mb(address):
    """In fewer transactions than make a server with the default snapCount begin a new log."""
    with session(address) as client:  # noqa: F821
        client.ensure_path("/busy")
        for _ in range(400):
            [client.set_async("/busy", b"x" * 12500) for _ in range(100)][-1].get()
