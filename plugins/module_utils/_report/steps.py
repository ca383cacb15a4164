"""Writing the report, on the controller."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._core.errors import MigrationError
from .._cutover.steps import CUTOVER, verify
from .._run.run import Note, Result, Run
from .._survey.overview import overview
from .._survey.steps import SITUATION
from . import history, page

FORMAT = 1
HISTORIES: dict[str, Note[dict[str, Any]]] = {role: Note(f"{role}-histories") for role in ("dest", "broker")}


def read_journal(run: Run, *, role: str) -> None:
    # The page says that it could not be read.
    with suppress(MigrationError):
        run.keep(HISTORIES[role], run.call(history.read, run.settings.state_dir, role))


def write(run: Run) -> Result:
    status = overview(run.shared(SITUATION), is_verified="verify" in run.tags)
    report = {"format": FORMAT, "time": time.time(), "status": status, "proof": _proof(run)}
    for role, group in (("dest", run.settings.dest_group), ("broker", run.settings.broker_group)):
        report[f"{role}s"] = {**dict.fromkeys(run.groups[group]), **run.kept(HISTORIES[role])}
    html, stem = page.render(report), Path(run.settings.report_path).absolute()
    try:
        Path(f"{stem}.json").write_text(json.dumps(report, indent=2) + "\n")
        Path(f"{stem}.html").write_text(html, "utf-8")
    except OSError as error:
        raise MigrationError(f"The report cannot be written: {error}. Correct zk_migration_report_path.") from None
    run.say(f"The report is in {stem}.html, and as data in {stem}.json.")
    return {"report": report, "html": html}


def _proof(run: Run) -> dict[str, object]:
    if not run.shared(CUTOVER).is_promoted:
        return {"holds": False, "text": None}
    try:
        return {"holds": True, "text": verify(run)["proof"]}
    except MigrationError as error:
        run.say(f"The proof fails: {error}")
        return {"holds": False, "text": str(error)}
