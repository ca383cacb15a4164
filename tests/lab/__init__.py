"""Real ZooKeeper and Kafka servers in containers, for tests and the demo. See docs/lab.md."""

from lab.host import Host
from lab.lab import Lab
from lab.machine import LabError, in_parallel, wait_until
from lab.spec import Spec

__all__ = ["Host", "Lab", "LabError", "Spec", "in_parallel", "wait_until"]
