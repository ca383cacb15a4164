# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..plugin_utils._bundles import zipped
from ..plugin_utils._remote import ProbeAction

_LIBRARY = Path(__file__).parents[1] / "module_utils"
_GUARD_PACKAGES = ("_guard", "_host", "_model", "_txnlog")


class ActionModule(ProbeAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if args.get("step") == "arm":
            args["guard_zip"] = _guard_zip()
        return self.call_module(args, task_vars)


def _guard_zip() -> str:
    """The guard as a program that needs only the standard library."""
    sources = (path for package in _GUARD_PACKAGES for path in (_LIBRARY / package).glob("*.py"))
    return zipped(
        [
            ("__main__.py", b"from zk_migration._guard.main import main\n\nmain()\n"),
            ("zk_migration/__init__.py", b""),
            *((f"zk_migration/{path.relative_to(_LIBRARY)}", path.read_bytes()) for path in sources),
        ]
    )
