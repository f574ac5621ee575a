"""`copperhead sync`: makes BOM.md and PINOUT.md say what the schematic has."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from copperhead.design.analysis.parts.sourcing import read_sourcing
from copperhead.errors import CopperheadError
from copperhead.findings import Severity
from copperhead.gates.acceptance.waivers import apply_acceptances
from copperhead.gates.schematic import drift
from copperhead.gates.schematic.erc import find_annotation_errors
from copperhead.gates.schematic.freshness import OUT_OF_DATE, explain_missing_schematic, judge_freshness
from copperhead.kicad.netlist import Netlist
from copperhead.operations.adoption.documents import plan_bom_write, plan_pinout_write
from copperhead.operations.documents.bom_rows import BomEdit, correct_bom
from copperhead.operations.documents.pinout_rows import correct_pinout
from copperhead.project.documents import docs
from copperhead.project.loading import kicad_cache
from copperhead.project.loading.circuit import load_circuit
from copperhead.project.project import Project
from copperhead.project.state.parts_lock import plan_parts_lock_write, read_parts_lock
from copperhead.project.storage import files
from copperhead.words import indent, join_list

_BOM, _PINOUT = "BOM.md", "PINOUT.md"


@dataclass(frozen=True)
class SyncReport:
    dry_run: bool
    files: tuple[str, ...]  # that change, relative to the project
    changes: tuple[str, ...]
    warnings: tuple[str, ...]
    remaining: tuple[str, ...]  # drift that a person has to settle

    def as_json(self) -> dict[str, Any]:
        lists = {key: list(getattr(self, key)) for key in ("files", "changes", "warnings", "remaining")}
        return {"ok": not self.remaining, "dryRun": self.dry_run, **lists}

    def as_text(self) -> str:
        if self.files:
            lines = [f"{'Would write' if self.dry_run else 'Wrote'} {join_list(self.files)}:"]
        else:
            lines = ["Nothing was changed." if self.remaining else "The docs agree with the schematic."]
        lines += indent(self.changes, len(self.changes))
        lines += [f"warning: {warning}" for warning in self.warnings]
        if self.remaining:
            lines += ["Correct these by hand:", *indent(self.remaining)]
        return "\n".join(lines)


def sync_docs(project: Project, *, dry_run: bool = False) -> SyncReport:
    """Corrects both documents and the parts lock, all or none. A waived difference stays."""
    netlist = _read_netlist(project)
    with nullcontext() if dry_run else project.lock():
        waived = {
            each.detail for each in drift.judge_drift(project).findings if each.severity == Severity.WAIVED
        }
        bom = _sync_bom(project, netlist, waived)
        pinout, pin_changes = _sync_pinout(project, netlist, waived, bom.added)
        texts = {_BOM: bom.text, _PINOUT: pinout}
        planned = {project.doc(name): text for name, text in texts.items()}
        planned = {path: text for path, text in planned.items() if text != _read_saved(path)}
        planned |= _plan_unlock(project, netlist, bom.replaced)
        left = apply_acceptances(project, drift.find_mismatches(project, netlist, texts), "drift")
        if planned and not dry_run:
            theirs = [path for path in planned if path.exists() and path not in project.written]
            project.write_all({**planned, **project.plan_backup(theirs)})
    return SyncReport(
        dry_run,
        tuple(map(project.relative, planned)),
        (*(f"{_BOM}, {each}" for each in bom.changes), *(f"{_PINOUT}, {each}" for each in pin_changes)),
        tuple(_list_warnings(netlist, bom)),
        tuple(each.detail for each in left if each.severity == Severity.ERROR),
    )


def _read_netlist(project: Project) -> Netlist:
    """Rows would be lost to a schematic that is empty, unannotated or older than its intent."""
    if not project.schematic.exists():
        raise explain_missing_schematic(project)
    netlist = kicad_cache.get_netlist(project.schematic)
    faults = [each.detail for each in judge_freshness(project).errors if each.kind in OUT_OF_DATE]
    faults += [each.detail for each in find_annotation_errors(kicad_cache.get_sheets(project.schematic))]
    if not netlist.parts:
        faults.append(f"{project.relative(project.schematic)} has no part. Draw or draft the circuit first.")
    if faults:
        raise CopperheadError("\n".join(["Nothing was changed.", *faults]))
    return netlist


def _read_saved(path: Path) -> str | None:
    return files.read_as_saved(path) if path.exists() else None


def _read_or_start(
    project: Project, name: str, columns: tuple[str, ...], plan: Callable[[], dict[Path, bytes]]
) -> tuple[str, list[str]]:
    """A document with no table gets the one that `init` writes."""
    if docs.find_tables(project.read_doc(name) or "", columns):
        return files.read_as_saved(project.doc(name)), []
    return plan()[project.doc(name)].decode(), ["table written from the schematic"]


def _sync_bom(project: Project, netlist: Netlist, waived: set[str]) -> BomEdit:
    text, started = _read_or_start(project, _BOM, docs.BOM_COLUMNS, lambda: plan_bom_write(project, netlist))
    rows = docs.read_bom(project, text)
    found = list(drift.compare_bom(rows, netlist))
    groups = dict.fromkeys(netlist.parts, "") | {part.ref: part.group for part in load_circuit(project).parts}
    open_, accepted = [d for d in found if d.detail not in waived], [d for d in found if d.detail in waived]
    edit = correct_bom(text, rows, netlist, open_, accepted, groups)
    return replace(edit, changes=[*started, *edit.changes])


def _sync_pinout(
    project: Project, netlist: Netlist, waived: set[str], new_parts: Collection[str]
) -> tuple[str, list[str]]:
    text, started = _read_or_start(
        project, _PINOUT, docs.PINOUT_COLUMNS, lambda: plan_pinout_write(project, netlist)
    )
    rows = docs.read_pinout(project, text)
    found = [each for each in drift.compare_pinout(rows, netlist) if each.detail not in waived]
    text, changes = correct_pinout(text, rows, netlist, found, new_parts)
    return text, [*started, *changes]


def _plan_unlock(project: Project, netlist: Netlist, replaced: Collection[str]) -> dict[Path, str]:
    """A number that the schematic still states stays locked, so that `check` can hold it against its part."""
    locked, kept = read_parts_lock(project), []
    for entry in locked:
        numbers = {entry.listing.mpn, entry.listing.lcsc}
        refs = tuple(
            part.ref
            for part in filter(None, map(netlist.parts.get, entry.refs))
            if part.ref not in replaced or numbers & read_sourcing(part.fields).numbers
        )
        if refs or not entry.refs:
            kept.append(replace(entry, refs=refs))
    return {} if kept == locked else plan_parts_lock_write(project, kept)


def _list_warnings(netlist: Netlist, bom: BomEdit) -> Iterator[str]:
    stated = [ref for ref in bom.replaced if read_sourcing(netlist.parts[ref].fields).numbers]
    if stated:
        yield f"{join_list(stated)} changed. Check that the part numbers in the schematic still hold."
    if bare := [ref for ref in bom.numbered if ref not in stated]:
        yield f"No part number is left for {join_list(bare)}. `copperhead parts pick` chooses new ones."
    if rows := [*bom.replaced, *bom.added]:
        yield f"Write or review the rationale of {join_list(rows)}."
