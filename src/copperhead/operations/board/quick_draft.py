"""A draft of the board that loads the engines only if one of its inputs has changed since the last."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from copperhead.errors import CopperheadError
from copperhead.kicad.cli import kicad_cli
from copperhead.project.project import Project
from copperhead.project.state.baseline import predates_checks
from copperhead.project.state.last_draft import DraftAnswer, Inputs, mark_inputs, recall_draft, remember_draft

if TYPE_CHECKING:
    from copperhead.operations.board.report import BoardReport


def draft_pcb_unless_done(
    project: Project,
    *,
    force: bool = False,
    sync_only: bool = False,
    dry_run: bool = False,
    progress: Callable[[str], None] = lambda line: None,
) -> DraftAnswer:
    """Answers as `draft_pcb` does. Only a whole draft that is written is recalled and remembered."""
    if sync_only or dry_run:
        from copperhead.board.job import Scope
        from copperhead.operations.board.draft import draft_pcb

        scope = Scope.SYNC if sync_only else Scope.ALL
        return _answer(draft_pcb(project, force=force, scope=scope, dry_run=dry_run, progress=progress))
    with project.lock():
        return (None if force else recall_draft(project)) or _draft(project, force, progress)


def _draft(project: Project, force: bool, progress: Callable[[str], None]) -> DraftAnswer:
    from copperhead.project.loading import kicad_cache

    sheets: list[Path] = []
    before: Inputs = {}
    with ThreadPoolExecutor(3) as pool:
        version = pool.submit(kicad_cli.read_version)
        exports = []
        with suppress(CopperheadError, OSError):  # the draft says what is wrong
            if project.schematic.exists():
                sheets = sorted({sheet.file for sheet in kicad_cache.get_sheets(project.schematic)})
                asks = kicad_cache.get_netlist_of_files, kicad_cache.get_board_netlist
                exports = [pool.submit(ask, project.schematic, sheets) for ask in asks]
            before = mark_inputs(project, sheets)
        # The engines load while KiCad exports the netlists.
        from copperhead.operations.board.draft import draft_pcb

        for export in exports:
            export.result()
    report = draft_pcb(project, force=force, progress=progress)
    # What an older baseline accepts depends on git's history too.
    if (again := report.foresee_next()) and before and not (version.exception() or predates_checks(project)):
        remember_draft(project, _answer(again), sheets, before, version.result())
    return _answer(report)


def _answer(report: BoardReport) -> DraftAnswer:
    return DraftAnswer(report.ok, report.as_json(), report.as_text())
