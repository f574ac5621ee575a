"""Plans the edit that makes a person's sheets show a circuit, and has KiCad prove it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from copperhead.design.changes import Change, list_changes, list_renumberings
from copperhead.design.circuit import Circuit
from copperhead.errors import FormatError
from copperhead.findings import Finding
from copperhead.gates.schematic.legibility import read_legibility_settings
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.lossless import rewrite
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.reader import Sheet
from copperhead.kicad.sexpr import Node
from copperhead.legibility.check import Assessment
from copperhead.legibility.display import Display
from copperhead.project.libraries import ProjectLibraries
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.project.storage import files
from copperhead.revision.engine import Revision, revise
from copperhead.revision.model.difference import find_outstanding
from copperhead.revision.model.document import RevisionRefusedError
from copperhead.revision.steps.renumbering import renumber_netlist
from copperhead.words import indent, join_and

__all__ = ["PlannedRevision", "RevisionRefusedError", "find_outstanding", "plan_revision"]


@dataclass(frozen=True)
class PlannedRevision:
    writes: dict[Path, str]  # the sheets that change
    netlist: Netlist  # as KiCad reads them then
    sheets: list[Sheet]  # as they are then, but for their files' paths
    changes: list[Change]
    warnings: list[Finding]
    symbols: tuple[Symbol, ...]  # the library symbols that are newly placed
    assessment: Assessment
    renumbered: dict[str, str]  # the new references, by the former ones


def plan_revision(project: Project, circuit: Circuit, dropped_notes: Sequence[str] = ()) -> PlannedRevision:
    """Draws the difference between the circuit and the sheets. Nothing is written."""
    root, libraries = project.schematic, ProjectLibraries(project)
    sheets, before = kicad_cache.get_sheets(root), kicad_cache.get_netlist(root)

    def find_symbol(lib_id: str) -> Symbol | None:
        with contextlib.suppress(FormatError):  # a damaged library is as good as gone
            return libraries.symbol(lib_id)
        return None

    try:
        revision = revise(
            sheets, before, circuit, Display.of_project(root), find_symbol, dropped_notes=dropped_notes
        )
    except RevisionRefusedError as error:
        raise RevisionRefusedError(f"Nothing was changed. {error}") from None
    texts = {path: _spell(files.read_as_saved(path), *trees) for path, trees in revision.trees.items()}
    after, revised, assessment = _read_back(project, sheets, texts)
    if wrong := find_outstanding(circuit, after):
        raise _explain(revision, wrong)
    writes = {project.resolve(path): text for path, text in texts.items()}
    changes = [
        *list_renumberings(revision.renumbered),
        *list_changes(renumber_netlist(before, revision.renumbered), after),
    ]
    return PlannedRevision(
        writes,
        after,
        revised,
        changes,
        list(revision.warnings),
        revision.symbols,
        assessment,
        revision.renumbered,
    )


def _spell(text: str, before: Node, after: Node) -> str:
    is_expanded = text.partition("\n")[0].strip() == "(kicad_sch"
    return rewrite(text, before, after, expanded=is_expanded)


def _read_back(
    project: Project, sheets: list[Sheet], texts: dict[Path, str]
) -> tuple[Netlist, list[Sheet], Assessment]:
    settings = project.schematic.with_suffix(".kicad_pro")
    contents = {sheet.file: sheet.file.read_bytes() for sheet in sheets}
    contents |= {path: text.encode() for path, text in texts.items()}
    contents |= {settings: settings.read_bytes()} if settings.is_file() else {}
    # A sheet may lie outside the root's folder.
    base = os.path.commonpath([os.path.abspath(path.parent) for path in contents])
    with open_temporary_folder() as folder, ThreadPoolExecutor(1) as pool:
        copies = {path: Path(folder, os.path.relpath(path, base)) for path in contents}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents[path])
        root = copies[project.schematic]
        exported = pool.submit(kicad_cache.get_netlist_of_files, root, {copies[each.file] for each in sheets})
        assessment = kicad_cache.get_assessment(root, read_legibility_settings(project))
        return exported.result(), kicad_cache.get_sheets(root), assessment


def _explain(revision: Revision, wrong: list[str]) -> RevisionRefusedError:
    if revision.shared:
        names = join_and([path.name for path in revision.shared])
        cause = (
            f"{names} is one drawing with several uses, which the change would make differ. Make the same "
            "change in every use, or give one use a copy of the file in KiCad."
        )
    else:
        cause = (
            "Make this change in KiCad and take it into the intent with `copperhead import --update`, or "
            "redraw all with `copperhead draft schematic --force`, which keeps a copy."
        )
    heading = "Nothing was changed, since the edited sheets would not be the circuit of the intent:"
    return RevisionRefusedError("\n".join([heading, *indent(wrong), cause]))
