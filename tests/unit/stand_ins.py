"""Settings, clocks and facts for tests that have no Ansible, no time to wait and no host."""

import time

from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._dest.server import Dest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._host.layouts import Overrides
from ansible_collections.kafka_ops.zk_migration.plugins.plugin_utils import _variables


def settings(**variables):
    return _variables.settings({f"zk_migration_{name}": value for name, value in variables.items()})


class MadeUp(dict):
    """Facts that a test writes as a dictionary, and that the product reads as attributes."""

    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __or__(self, other):
        return MadeUp({**self, **other})


class FakeClock:
    """Only a sleep moves it, and by at least `step`, so that a long wait takes few looks."""

    def __init__(self, step=6):
        self.now, self.step, self.sleeps = time.time(), step, []

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += max(seconds, self.step)


class FastClock(FakeClock):
    """For waits on real processes: each sleep takes a thirtieth of the time that it counts for."""

    def __init__(self):
        super().__init__(step=0.3)

    def sleep(self, seconds):
        super().sleep(seconds)
        time.sleep(max(seconds, self.step) / 30)


def dest_with(directory, *lines):
    """One that has files, and no process."""
    (directory / "myid").write_text("1")
    (directory / "zoo.cfg").write_text("\n".join([f"dataDir={directory}", *lines]))
    return Dest(Overrides(str(directory), str(directory / "zoo.cfg"), None, ":", ":"))
