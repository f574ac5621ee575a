"""`edit`: makes a stated change in a copy of the project, which takes it only if it brings no error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copperhead.design.editing.forms import check_syntax, read_forms
from copperhead.design.editing.patch import Patch
from copperhead.design.intent.faults import IntentError
from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.schematic.freshness import has_circuit
from copperhead.kicad import install
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.operations.documents.sync import sync_docs
from copperhead.operations.pending_change import NO_CIRCUIT, PendingChange
from copperhead.operations.schematic import patching
from copperhead.operations.schematic.draft import draft_schematic
from copperhead.operations.schematic.flat_editing import FlatIntent
from copperhead.pipeline import delivery
from copperhead.pipeline.change_result import ChangeReport
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.project import Project
from copperhead.project.scratch import Scratch
from copperhead.project.storage import files
from copperhead.words import indent

_SHOWN_CHANGES = 60


@dataclass
class EditResult(ChangeReport):
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "applied": bool(self.ok and self.files and not self.dry_run),
            **{key: getattr(self, key) for key in ("changes", "files", "diff", "notes", "error")},
            "unmet": [found.as_json() for found in self.unmet],
        }

    def as_text(self) -> str:
        heading = "Changed:" if self.ok and not self.dry_run else "Would change:"
        listed = [
            *indent(self.changes, _SHOWN_CHANGES),
            *([f"  Files: {delivery.list_files(self.files)}"] if self.files else []),
        ]
        paragraphs = [
            [self.diff.rstrip("\n")] if self.dry_run else [],
            [heading, *listed] if listed else [],
            [f"Note: {note}" for note in self.notes],
            [self._verdict(), *indent([found.as_text() for found in self.unmet])],
        ]
        return "\n\n".join(filter(None, map("\n".join, paragraphs)))

    def _verdict(self) -> str:
        if self.error or not self.files:
            return self.error or "The project is like that already."
        then = "This was a dry run, so the project is as it was." if self.dry_run else "It is not committed."
        return f"The change brings no new error. {then}"


def run_edit(
    project: Project,
    request: Patch | Sequence[str],
    *,
    dry_run: bool = False,
    board: bool = True,
    progress: Callable[[str], None] = lambda line: None,
) -> EditResult:
    """Applies a patch, or short forms. If that falls short it is not `ok`; a missing prerequisite raises."""
    if not isinstance(request, Patch):
        check_syntax(request)
    if not has_circuit(project):
        raise SetupError(NO_CIRCUIT)
    install.find_command()
    result = EditResult(dry_run)
    with nullcontext() if dry_run else project.lock(), open_temporary_folder() as folder:
        scratch = Scratch(project, Path(folder))
        try:
            _change(scratch.copy, request, result, board, progress)
            _deliver(scratch, result)
        except SetupError as error:
            raise SetupError(scratch.to_project_paths(str(error))) from None
        except CopperheadError as error:
            result.error = scratch.to_project_paths(_explain(error))
            result.files, result.diff, result.notes = [], "", []
        result.notes = [*map(scratch.to_project_paths, dict.fromkeys(result.notes))]
        result.unmet = [each._replace(detail=scratch.to_project_paths(each.detail)) for each in result.unmet]
    return result


def _change(
    copy: Project,
    request: Patch | Sequence[str],
    result: EditResult,
    board: bool,
    progress: Callable[[str], None],
) -> None:
    progress("Checking the project as it is")
    result.notes += patching.catch_up_with_sheets(copy)
    intent = files.read_object(copy.intent)
    flat = FlatIntent(copy, intent).copy()
    patch = request if isinstance(request, Patch) else read_forms(request, flat, ProjectLibraries(copy))
    patched = patching.patch_intent(copy, intent, patch, check_numbers=True)
    change = PendingChange(copy, progress, board=board)
    progress("Drawing the change")
    drawn = draft_schematic(copy, intent_text=patching.format_patched(copy, patched.intent))
    patching.update_bom_numbers(copy, patch, is_persons=True)
    synced = sync_docs(copy)
    result.unmet, result.changes = change.settle(), change.describe()
    if result.unmet:
        on_board = " With --no-board it leaves the board to you." if change.blames_board(result.unmet) else ""
        raise CopperheadError(f"The change would bring new errors, so the project is as it was.{on_board}")
    cautions = (each.detail for each in (drawn.revision.warnings if drawn.revision else ()))
    result.notes += [*patched.remarks, *cautions, *synced.warnings, *change.list_notes()]


def _deliver(scratch: Scratch, result: EditResult) -> None:
    project, changes = scratch.original, delivery.collect_changes(scratch)
    result.files, result.diff = [*map(project.relative, changes)], delivery.diff_changes(project, changes)
    if result.dry_run or not changes:
        return
    ours = (project.state_dir, project.outputs_dir, *project.written)
    theirs = [path for path in changes if path.exists() and not any(map(path.is_relative_to, ours))]
    copies = project.plan_backup(theirs)
    delivery.refuse_if_saved_meanwhile(scratch)
    project.write_all({**changes, **copies})
    result.notes += delivery.warn_of_open_files(project, changes)


def _explain(error: CopperheadError) -> str:
    """The patched intent is never saved, so it is the change that has to be corrected."""
    if isinstance(error, IntentError):
        return "\n".join(
            ["The intent would have faults, so the project is as it was:", *indent(error.faults)]
        )
    return str(error)
