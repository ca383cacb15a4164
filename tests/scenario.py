"""What the tests on real servers share: running the playbook, and asking the servers what became of it."""

import json
import re
import time

import sites
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._cutover import timing
from lab import Host, Spec, in_parallel, wait_until

JOURNAL = "/var/lib/zk_migration/dest/journal.jsonl"
# Phase 3 takes no less before it chooses.
SURVEYING_SECONDS = 2.5
VOTERS = ("leader", "follower")


def succeed(lab, tags, *args, **options):
    result = lab.playbook("--tags", tags, *args, **options)
    assert result.rc == 0, result.output
    return result.output


def refuse(lab, tags, *args, **options):
    """Returns the failure's own text, not the status above it."""
    result = lab.playbook("--tags", tags, *args, **options)
    assert result.rc != 0, result.output
    return "\n".join(line for line in result.output.splitlines() if line.startswith("fatal:"))


def changes(output):
    return sum(int(count) for count in re.findall(r"changed=(\d+)", output))


def start_moved(lab, name="moved", spec=None):
    start_after(lab, "phase1,phase2", name, spec)


def start_loaded(lab, name="moved", spec=None, *, is_quiet):
    """At the end of phase 2. The dests' clients write, which leaves no time for a standby, or else only sync."""
    start_moved(lab, name, spec)
    lab.load.start()
    lab.load.start_dest_writer(rate=30, is_quiet=is_quiet, watch_rate=2 if "tls" in lab.spec.security else 10)
    let_the_load_show(lab)


def start_after(lab, tags, name, spec=None):
    """Brings the lab to the end of these tags: by the playbook the first time, from a checkpoint after that."""
    if lab.has_checkpoint(name):
        lab.restore(name)
    else:
        lab.reset(spec or Spec())
        lab.load.start()
        succeed(lab, tags, *sites.identity(lab.spec))
        lab.save(name)


def pids(hosts):
    return in_parallel(Host.pid, hosts)


def restarted(hosts, pids_before):
    return [host for host, now, then in zip(hosts, pids(hosts), pids_before, strict=True) if now != then]


def ask(lab, host, word):
    """A four-letter word, from the client's host, as a broker would reach this server."""
    if "tls" in lab.spec.security:
        return f"lab-python -m lab.inside.srvr {host.address} {word}"
    return f"printf {word} | nc -w 1 {host.address} {host.ports[0]}"


def modes(lab):
    answers = in_parallel(lambda dest: lab.client.run(ask(lab, dest, "srvr"), check=False).stdout, lab.dests)
    return [match[1] if (match := re.search(r"^Mode: (\w+)", answer, re.MULTILINE)) else None for answer in answers]


def serving_form(lab):
    """How most of the dests serve clients: as "observers", as "voters", or None."""
    found = modes(lab)
    for form, wanted in (("observers", ("observer",)), ("voters", VOTERS)):
        if sum(mode in wanted for mode in found) > len(found) // 2:
            return form
    return None


def wait_until_kafka_is_served(lab, brokers=None, timeout=40):
    """Until most dests serve, and hold a connection from each broker. Returns the form in which they do."""
    forms = []

    def is_served():
        forms.append(serving_form(lab))
        sessions = lab.client.run("; ".join(ask(lab, dest, "cons") for dest in lab.dests), check=False).stdout
        clients = set(re.findall(r"^ /\[?([0-9a-f.:]+?)\]?:\d+\[.*sid=", sessions, re.MULTILINE))
        last_parts = {re.split(r"[.:]", client)[-1] for client in clients}
        return forms[-1] and all(
            broker.address in clients or broker.address6.rpartition(":")[2] in last_parts
            for broker in brokers or lab.brokers
        )

    wait_until(is_served, "ZooKeeper to serve the brokers", timeout)
    return forms[-1]


def journal(dest):
    return [json.loads(line) for line in dest.read(JOURNAL).split("\n")[:-1]]


def states(dest):
    return [event["state"] for event in journal(dest) if event["event"] == "state"]


def wait_for_state(dest, state):
    dest.run(f"""timeout 30 sh -c 'until grep -q "state.: .{state}" {JOURNAL}; do sleep 0.03; done'""")


def let_the_load_show(lab):
    """So that phase 3 chooses its order by the load that has just begun, busy or quiet."""
    timed = (event for events in in_parallel(journal, lab.dests) for event in events if event["event"] == "timed")
    time.sleep(max(0, timing.standby_seconds(max(event["seconds"] for event in timed)) - SURVEYING_SECONDS))


def orders(dest):
    """For each attempt so far, whether it had a "standby" or was a "restart" of all."""
    plans = [event["plan"] for event in journal(dest) if event["event"] == "armed"]
    return ["standby" if plan["standby_size"] else "restart" for plan in plans]


def lost_writes(lab, report):
    """The writes that a dest acknowledged and that the dests do not have now."""

    def missing(address, paths):
        with session(address) as client:  # noqa: F821
            client.sync("/")
            parents = {path.rpartition("/")[0] for path in paths}
            present = {f"{parent}/{name}" for parent in parents for name in client.get_children(parent)}
        return sorted(set(paths) - present)

    server = next(dest for dest, mode in zip(lab.dests, modes(lab), strict=True) if mode)
    return lab.client.python(missing, server.address, report.dest.paths)


def assert_no_harm(lab):
    """Ends the load, and checks P2, P3 and the other tenant. Returns the load's report."""
    report = lab.load.finish()
    assert report.acknowledged > 0
    assert report.lost == []
    assert report.tenant.connected
    assert not report.tenant.session_lost
    if report.dest:
        assert report.dest.paths
        assert lost_writes(lab, report) == []
        assert report.dest.split_brain == []
    return report


def assert_migrated(lab):
    assert sorted(modes(lab)) == ["follower"] * (len(lab.dests) - 1) + ["leader"]

    def may_register(address, chroot):
        with session(address) as client:  # noqa: F821
            return any(entry.perms & 4 for entry in client.get_acls(f"{chroot}/brokers/ids")[0])

    assert not lab.client.python(may_register, lab.sources[0].address, lab.spec.chroot)


def firewall(host):
    return host.run("iptables -S; ip6tables -S").stdout


def assert_fenced(lab):
    """No dest reaches a ZooKeeper port of the source, on IPv4 or IPv6, though the client's host does."""
    ports = [f"{s.address6} {s.ports[0]}" for s in lab.sources]
    if lab.spec.addressing == "ipv6":
        ports += [f"{s.address6} {s.ports[2]}" for s in lab.sources]
    else:
        ports += [f"{s.address} {port}" for s in lab.sources for port in s.ports[::2]]
    probes = [f"nc -z -w 1 {port} && echo open" for port in ports]
    assert lab.client.run("; ".join(probes), check=False).stdout.count("open") == len(probes)
    for dest in lab.dests:
        assert dest.run("; ".join(probes), check=False).stdout == ""


def run_module(lab, host, name, *arguments, **options):
    return start_module(lab, host, name, *arguments, **options).result()


def start_module(lab, host, name, *arguments, **options):
    """One of the collection's modules by itself, in a playbook of one task."""
    playbook = lab.inventory.with_name("one-task.yml")
    play = {"hosts": host.name, "gather_facts": False, "tasks": [{f"kafka_ops.zk_migration.{name}": options}]}
    playbook.write_text(json.dumps([play]))
    return lab.start_playbook(*arguments, playbook=playbook)
