"""What a preflight asks of a dest and of a source host, beyond the usual survey."""

from __future__ import annotations

import shutil

from .._host import firewall, network, setup
from .._host.dest import Dest
from .._host.install import ZOOKEEPER
from .._model import zoo_cfg
from .._model.ensemble import DEFAULT_QUORUM_PORT
from .._model.errors import MigrationError
from .._model.facts import Fitness, SourceHostFacts
from .._model.properties import whole_number

_DEFAULT_MAX_CONNECTIONS = 60
# Reserved for examples, and the rules that name them never go up.
_NOBODY = ("192.0.2.1", "2001:db8::1")


def of_dest(dest: Dest, address: str) -> Fitness:
    settings, process = dest.config().values, dest.install.process()
    if not dest.data_dir.is_dir():
        raise MigrationError(f"There is no {dest.data_dir}. Create it, owned by the user that runs ZooKeeper.")
    return Fitness(
        setup=setup.read(settings, process, side="learner"),
        version=None if process else setup.installed_version(dest.install.config),
        heap_bytes=setup.heap_bytes(process) if process else None,
        free_bytes=min(shutil.disk_usage(d).free for d in (dest.data_dir, dest.data_log_dir) if d.exists()),
        max_connections=whole_number(settings, "maxClientCnxns", _DEFAULT_MAX_CONNECTIONS),
        purges=whole_number(settings, "autopurge.purgeInterval", 0) > 0,
        starts_on_boot=dest.install.service.starts_on_boot(),
        binds_its_address=zoo_cfg.listens_everywhere(settings) or network.is_reachable_at(address),
        firewall_problem=_firewall_problem(dest),
    )


def of_source() -> SourceHostFacts:
    """It only reads. The lines around those that it returns may hold passwords."""
    servers = list(ZOOKEEPER.servers())
    if len(servers) != 1:
        raise MigrationError(f"It runs {len(servers)} ZooKeeper servers.")
    [(process, config)] = servers
    settings = setup.settings_in(config, process.resolve)
    return SourceHostFacts(
        setup=setup.read(settings, process, side="server"),
        server_lines={key: value for key, value in settings.items() if key.startswith("server.")},
        ignores_acls=setup.option(settings, process, "skipACL") == "yes",
    )


def _firewall_problem(dest: Dest) -> str | None:
    try:
        firewall.rehearse(
            firewall.client_rules(dest.client_ports, 1),
            firewall.fence_rules(_NOBODY, dest.client_ports, [DEFAULT_QUORUM_PORT]),
        )
    except MigrationError as error:
        return str(error)
    return None
