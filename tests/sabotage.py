"""Faults, each made from outside the product. `strike` causes one, and `heal` removes its cause."""

import scenario
from lab import wait_until
from staging import HOLDER_STATES, STANDBY_STATES, STATES, victim_in

# A line for a dest's unit.
VOTERS_CANNOT_START = "ExecStartPre=/bin/grep -q peerType=observer /etc/zookeeper/zoo.cfg"


def reject(host, *rules, verb="-A"):
    """Rules of the lab's own, behind any of the product's."""
    host.run("\n".join(f"{program} -w {verb} {rule}" for program, rule in rules), check=verb == "-A")


def cut_off_from(peers):
    """Rules that drop all traffic with these hosts."""
    return [
        (program, f"{chain} {side} {address} -j DROP")
        for peer in peers
        for program, address in (("iptables", peer.address), ("ip6tables", peer.address6))
        for chain, side in (("INPUT", "-s"), ("OUTPUT", "-d"))
    ]


def kill_guard(dest):
    dest.run(r"kill -KILL $(grep -la 'guard[.]pyz.$' /proc/[0-9]*/cmdline 2>/dev/null | cut -d/ -f3)")


def kill_server(host):
    host.run(f"systemctl kill --signal=KILL {host.service}")


class Fault:
    states = (*STATES, *STANDBY_STATES, *HOLDER_STATES)
    kills_controller = True
    # Where any dest can be in the state: the highest id, which wins an election among equals.
    usual_victim = -1

    def __init__(self, lab, state):
        self.lab = lab
        self.victim = lab.dests[self.usual_victim] if state in STATES else victim_in(lab, state)
        self.others = [dest for dest in lab.dests if dest != self.victim]
        self.live_brokers = lab.brokers

    def prepare(self):
        pass

    def heal(self):
        pass

    def clean_up(self):
        pass


class FlushedAndUnreachable(Fault):
    """A firewall reload that takes our rules out, and SSH with them. Ansible stays alive to cope with that."""

    kills_controller = False
    rule = ("iptables", "INPUT -p tcp --dport 22 -j REJECT --reject-with tcp-reset")
    # Ansible runs its run_once tasks on the first host.
    usual_victim = 0

    def strike(self):
        self.victim.run("iptables -w -F; ip6tables -w -F")
        reject(self.victim, self.rule)
        self.victim.run("ss -K 'sport = :22 or dport = :22'")

    def heal(self):
        reject(self.victim, self.rule, verb="-D")


class Partitioned(Fault):
    def strike(self):
        reject(self.victim, *cut_off_from(self.others))

    def heal(self):
        reject(self.victim, *cut_off_from(self.others), verb="-D")


class GuardKilled(Fault):
    def strike(self):
        kill_guard(self.victim)


class JvmKilled(Fault):
    # In the other states it is stopped.
    states = ("ARMED", "DRAINED", "PROMOTED", *STANDBY_STATES[1:], *HOLDER_STATES[:2])

    def strike(self):
        kill_server(self.victim)


class UnitStopped(Fault):
    """systemd thaws a frozen server, so that it can take its SIGTERM."""

    states = ("standby-FROZEN", "standby-READY")

    def strike(self):
        self.victim.stop()


class Rebooted(Fault):
    def strike(self):
        self.victim.reboot()


class UnableToStart(Fault):
    # The states in which it is started.
    states = ("COMMIT", "UNDONE", "standby-STOPPED", "holder-PROMOTED")

    def strike(self):
        self.victim.run("chmod -x /opt/zookeeper/bin/start")

    def heal(self):
        self.victim.run("chmod +x /opt/zookeeper/bin/start")


class DiskFull(Fault):
    """Its data, its config and the journal, on one small file system."""

    directories = "/var/lib/zookeeper /etc/zookeeper /var/lib/zk_migration"

    def prepare(self):
        self.victim.stop()
        self.victim.run(f"""
            mkdir -p /mnt/small; mount -t tmpfs -o size=32m small /mnt/small
            for directory in {self.directories}; do
                cp -a --parents $directory /mnt/small; mount --bind /mnt/small$directory $directory
            done
        """)
        self.victim.start()
        self.lab.client.wait_until_serving([self.victim])

    def strike(self):
        self.victim.run("! cat /dev/zero > /mnt/small/filler")

    def heal(self):
        self.victim.run("rm /mnt/small/filler")
        # An observer that ran out of space in the middle of a record has damaged its log. Phase 3 says what to do.
        has_run_out = "No space left" in self.victim.run("journalctl -u zookeeper --since=-1min").stdout
        if has_run_out and "move version-2 aside, and run --tags phase1" in scenario.succeed(self.lab, "status"):
            self.victim.stop()
            self.victim.run("mount -o remount,size=256m /mnt/small")
            self.victim.run("mv /var/lib/zookeeper/version-2 /var/lib/zookeeper/version-2.damaged")
            scenario.succeed(self.lab, "phase1")

    def clean_up(self):
        self.victim.run(f"umount --lazy {self.directories} /mnt/small")


class LeaderAndBrokerKilled(Fault):
    """The source's leader and a broker, at once. Neither is a party to the protocol."""

    def prepare(self):
        self.leader = next(source for source in self.lab.sources if source.srvr()["Mode"] == "leader")
        *self.live_brokers, self.broker = self.lab.brokers

    def strike(self):
        kill_server(self.leader)
        self.broker.run("systemctl stop --no-block kafka; systemctl kill --signal=KILL kafka")

    def heal(self):
        def has_expired():
            return self.broker.number not in self.lab.client.registrations(self.lab.dests[0])["brokers"]

        wait_until(has_expired, "the killed broker's session to end")
        self.broker.start()
        self.lab.client.wait_until_in_sync(self.lab.dests[0])


FAULTS = (
    GuardKilled,
    Partitioned,
    JvmKilled,
    Rebooted,
    UnableToStart,
    DiskFull,
    FlushedAndUnreachable,
    LeaderAndBrokerKilled,
    UnitStopped,
)
