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

    ZOOKEEPER = r"""
options: {}
notes:
  - For a secured ZooKeeper it takes the variables C(zk_migration_tls_ca_file), C(zk_migration_tls_cert_file),
    C(zk_migration_tls_key_file), C(zk_migration_tls_key_password), C(zk_migration_tls_check_names),
    C(zk_migration_sasl_user), C(zk_migration_sasl_password) and C(zk_migration_digest).
  - Their files are read on the controller. No key or password is written to a host's disk.
requirements:
  - kazoo, on the controller only
"""
