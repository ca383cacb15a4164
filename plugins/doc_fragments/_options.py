# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Says what it would change, and changes nothing.
    support: full
"""

    STATE_DIR = r"""
options:
  state_dir:
    description: Where this host keeps its journal and backups.
    type: path
    default: /var/lib/zk_migration
"""

    INSTALL = (
        STATE_DIR
        + r"""
  config:
    description: The server's config file. By default the one that it runs with, or the one in a usual place.
    type: path
  service:
    description: The systemd unit or SysV script that runs the server. Discovered by default.
    type: str
  start_command:
    description: A shell command that starts the server and returns, in place of O(service).
    type: str
  stop_command:
    description: A shell command that stops the server, in place of O(service).
    type: str
"""
    )

    RUN_ID = r"""
options:
  run_id:
    description: Holds this host's run lock under this id during the call, and fails if another run holds it.
    type: str
"""

    ACCESS = r"""
options:
  access:
    description:
      - Set by the action plugin, from the variables C(zk_migration_tls_ca_file), C(zk_migration_tls_cert_file),
        C(zk_migration_tls_key_file), C(zk_migration_tls_key_password), C(zk_migration_tls_check_names),
        C(zk_migration_sasl_user), C(zk_migration_sasl_password) and C(zk_migration_digest).
      - The files are read on the controller. No key or password is written to a host's disk.
    type: str
"""

    KAZOO = (
        ACCESS
        + r"""
  kazoo_zip:
    description: Set by the action plugin. The controller's copy of kazoo, so that hosts need none.
    type: str
requirements:
  - kazoo, on the controller only
"""
    )

    BOTH_ENSEMBLES = r"""
options:
  source:
    description: The source's servers, as C(host:port). The first that answers is used.
    type: list
    elements: str
    required: true
  dests:
    description: The dest's servers, as C(host:port).
    type: list
    elements: str
    required: true
  chroot:
    description: Kafka's chroot. With none, its subtree is the znodes that it keeps at the root.
    type: str
    default: ""
"""

    RESUME = r"""
options:
  resume:
    description: Set by the action plugin. Where a long wait stood when it last showed its progress.
    type: dict
    default: {}
"""
