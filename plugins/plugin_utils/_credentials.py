"""The user's variables for TLS and logins, gathered on the controller."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Callable

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._host.access import Access

_NEEDS = (
    ("zk_migration_tls_cert_file", "zk_migration_tls_ca_file"),
    ("zk_migration_tls_key_file", "zk_migration_tls_cert_file"),
    ("zk_migration_sasl_user", "zk_migration_sasl_password"),
    ("zk_migration_sasl_password", "zk_migration_sasl_user"),
)


def gather(variable: Callable[[str], Any], loader: Any) -> Access:
    def text(name: str) -> str:
        value = variable(name)
        return "" if value is None else str(value)

    def pem(name: str) -> str:
        if not text(name):
            return ""
        path = os.path.abspath(os.path.expanduser(text(name)))
        if not os.path.isfile(path):
            # The value stays out of the message: it may be the key itself.
            raise AnsibleActionFail(f"{name} is not the path of a file on the controller. Correct it.")
        # The loader opens a file that is in a vault.
        opened = loader.get_real_file(path)
        try:
            return Path(opened).read_text("ascii", errors="ignore")
        finally:
            loader.cleanup_tmp_file(opened)

    for given, needed in _NEEDS:
        if text(given) and not text(needed):
            raise AnsibleActionFail(f"{given} needs {needed} too. Set it.")
    if text("zk_migration_digest") and ":" not in text("zk_migration_digest"):
        raise AnsibleActionFail("Write zk_migration_digest as user:password.")
    return Access(
        tls_ca=pem("zk_migration_tls_ca_file"),
        tls_cert=pem("zk_migration_tls_cert_file"),
        tls_key=pem("zk_migration_tls_key_file"),
        tls_key_password=text("zk_migration_tls_key_password"),
        tls_check_names=boolean(text("zk_migration_tls_check_names") or True),
        sasl_user=text("zk_migration_sasl_user"),
        sasl_password=text("zk_migration_sasl_password"),
        digest=text("zk_migration_digest"),
    )
