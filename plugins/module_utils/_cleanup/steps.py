"""The cleanup, on the controller."""

from __future__ import annotations

from .._core.errors import MigrationError
from .._dest.remote import RemoteDest
from .._run.run import Result, Run
from .._survey.steps import SITUATION
from . import cleanup
from .prune import Pruning


def drop(run: Run) -> Result:
    situation = run.shared(SITUATION)
    pruning = RemoteDest(run).call(cleanup.drop_other_tenants, situation, Pruning(), check_mode=run.check_mode)
    run.say("\n".join(cleanup.describe(pruning, situation, check_mode=run.check_mode)))
    if pruning.refused:
        raise MigrationError(
            f"Their ACLs keep us from dropping {', '.join(pruning.refused)}. Give zk_migration_digest the "
            "dest's super user, or name the paths to drop in zk_migration_cleanup_paths. Then run again."
        )
    return {"changed": bool(pruning.dropped)}


def finish(run: Run) -> Result:
    """The fence stays if the source could not be sealed, as it may yet return."""
    keeps_fence = run.shared(SITUATION).keeps_fence
    changed, advice = RemoteDest(run).call(cleanup.finish, keeps_fence=keeps_fence, check_mode=run.check_mode)
    run.say("\n".join(advice))
    return {"changed": changed}
