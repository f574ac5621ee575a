"""Keeps what the project's other files say of a part with that part, when it gets another reference."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from copperhead.design.intent.json_input import load_object
from copperhead.design.merging.mentions import renumber_layout
from copperhead.errors import CopperheadError
from copperhead.gates.schematic import drift
from copperhead.kicad.netlist import Netlist
from copperhead.project.documents import docs
from copperhead.project.documents.markdown import strip_markup
from copperhead.project.documents.table_editing import fill_row, split_lines
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import plan_parts_lock_write, read_parts_lock
from copperhead.project.storage import files
from copperhead.project.storage.json_edit import rewrite_json


def plan_renumbering(project: Project, refs: Mapping[str, str], netlist: Netlist) -> dict[Path, str]:
    """`refs` maps former references to those of the netlist. A damaged file is left for `check` to report."""
    writes: dict[Path, str] = {}
    for plan in (_plan_layout, _plan_bom, _plan_pinout) if refs else ():
        with contextlib.suppress(CopperheadError, FileNotFoundError):
            writes |= plan(project, refs, netlist)
    return writes


def _plan_layout(project: Project, refs: Mapping[str, str], _: Netlist) -> dict[Path, str]:
    text = files.read_as_saved(project.layout_intent)
    followed = renumber_layout(data := load_object(text), refs)
    return {project.layout_intent: rewrite_json(text, followed)} if followed != data else {}


def _plan_bom(project: Project, refs: Mapping[str, str], netlist: Netlist) -> dict[Path, str]:
    def count_drift(text: str) -> int:
        return len(list(drift.compare_bom(docs.read_bom(project, text), netlist)))

    writes = _plan_table(project.doc("BOM.md"), docs.BOM_COLUMNS, refs, count_drift)
    locked = read_parts_lock(project) if writes else []
    followed = [replace(part, refs=tuple(refs.get(ref, ref) for ref in part.refs)) for part in locked]
    return writes | (plan_parts_lock_write(project, followed) if followed != locked else {})


def _plan_pinout(project: Project, refs: Mapping[str, str], netlist: Netlist) -> dict[Path, str]:
    def count_drift(text: str) -> int:
        return len(list(drift.compare_pinout(docs.read_pinout(project, text), netlist)))

    return _plan_table(project.doc("PINOUT.md"), docs.PINOUT_COLUMNS, refs, count_drift)


def _plan_table(
    path: Path, columns: tuple[str, ...], refs: Mapping[str, str], count_drift: Callable[[str], int]
) -> dict[Path, str]:
    """A table that would drift more has the new references already."""
    lines = split_lines(text := files.read_as_saved(path))
    for table in docs.find_tables(text, columns):
        column = docs.name_columns(table).index("Refdes")
        for row in table.rows:
            listed = docs.expand_references(strip_markup(row.typed[column]))
            if not refs.keys().isdisjoint(listed):
                cell = ", ".join(refs.get(ref, ref) for ref in listed)
                lines[row.line - 1] = fill_row(lines[row.line - 1], {column: cell})
    followed = "".join(lines)
    return {path: followed} if followed != text and count_drift(followed) <= count_drift(text) else {}
