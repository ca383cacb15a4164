"""Where the lab keeps its files."""

import hashlib
import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parents[1]
INVENTORY = CHECKOUT / ".lab" / "inventory"
INVENTORY_WITHOUT_SOURCE = CHECKOUT / ".lab" / "inventory-without-source"

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zk-migration-lab"
# A machine has one lab, whichever checkout started it, so its state is not in the checkout.
STATE = CACHE / "standing"
SOFTWARE = CACHE / "software"
SOFTWARE_IN_HOST = Path("/opt/software")


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


def as_hosts_see(software: Path) -> Path:
    return SOFTWARE_IN_HOST / software.relative_to(SOFTWARE)
