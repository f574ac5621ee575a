"""`import`: writes the intent that describes a schematic. No sheet is changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copperhead.design.importing.description import describe
from copperhead.design.importing.nets import assign_unique_names
from copperhead.design.merging.annotations import read_annotations
from copperhead.design.merging.snapshot import snapshot_sheets
from copperhead.errors import CopperheadError, SetupError
from copperhead.kicad.netlist import Netlist
from copperhead.kicad.schematic.reader import Sheet
from copperhead.operations.adoption.documents import plan_bom_write, plan_pinout_write, plan_subsystems_write
from copperhead.operations.schematic.rescue import (
    RescuingLibraries,
    prove_intent,
    require_annotated,
    warn_of_unmarked_pins,
)
from copperhead.project.discovery import find_design
from copperhead.project.loading import kicad_cache
from copperhead.project.project import Project
from copperhead.project.state import records
from copperhead.project.state.agreement import Agreement, plan_agreement_write
from copperhead.project.storage import files
from copperhead.words import indent, join_list, pluralise


@dataclass(frozen=True)
class ImportReport:
    schematic: str
    intent: str
    groups: dict[str, list[str]]
    nets: int
    written: list[str]
    warnings: list[str]
    has_board: bool

    def as_json(self) -> dict[str, Any]:
        keys = ("schematic", "intent", "groups", "written", "warnings")
        return {"ok": True, **{key: getattr(self, key) for key in keys}}

    def as_text(self) -> str:
        parts = pluralise(sum(map(len, self.groups.values())), "part")
        then = " `copperhead draft pcb` then updates the board." if self.has_board else ""
        return "\n".join(
            [
                f"Imported {self.schematic}: {parts} and {pluralise(self.nets, 'net')}, in these groups:",
                *indent([f"{name}: {join_list(refs)}" for name, refs in self.groups.items()]),
                *([f"Wrote {join_list(self.written)}."] if self.written else []),
                *(f"warning: {warning}" for warning in self.warnings),
                "No sheet has changed. `copperhead draft schematic` draws each change of the intent into the "
                f"sheets, and with --force redraws them all.{then}",
            ]
        )


def import_schematic(project: Project, sheet: Path | None = None, *, force: bool = False) -> ImportReport:
    """Writes an intent, provided that it describes the very circuit that KiCad reads from the sheets."""
    design = find_design(project, sheet, "import")
    root = _require_importable(project, design.schematic)
    path = root.with_name("schematic.intent.json")
    if path.exists() and not force:
        raise CopperheadError(
            f"{project.relative(path)} exists, so nothing was changed. "
            "`copperhead import --update` takes the sheets' changes into it. "
            "`copperhead import --force` replaces it and keeps a copy."
        )
    sheets, netlist = kicad_cache.get_sheets(root), kicad_cache.get_netlist(root)
    require_annotated(sheets)
    if not netlist.parts:
        raise CopperheadError(f"{project.relative(root)} has no part. Draw the circuit in KiCad first.")
    libraries = RescuingLibraries(root.parent)
    intent = describe(sheets, netlist, libraries.finder)
    text = files.format_intent(intent)
    prove_intent(text, libraries, netlist)
    groups: dict[str, list[str]] = {}
    for part in intent["parts"]:
        groups.setdefault(part["group"], []).append(part["ref"])
    with project.lock():
        changes: dict[Path, str | bytes] = {path: text, **libraries.changes()}
        changes |= project.plan_config_write(design.as_config(project))
        agreement = Agreement(
            snapshot_sheets(netlist, sheets), records.hash_intent(text), annotations=read_annotations(intent)
        )
        changes |= plan_agreement_write(project, agreement, root)
        changes |= plan_subsystems_write(project, groups)
        for name, change in (("BOM.md", plan_bom_write), ("PINOUT.md", plan_pinout_write)):
            changes |= {} if project.doc(name).exists() else change(project, netlist)
        if files.differs_from(path, text):
            changes |= project.plan_backup([path])
        written = [*map(project.relative, project.write_all(changes))]
    warnings = list(_warnings(sheets, netlist))
    shown = project.relative(root), project.relative(path)
    return ImportReport(*shown, groups, len(intent["nets"]), written, warnings, bool(design.board))


def _require_importable(project: Project, root: Path | None) -> Path:
    if root is None:
        raise SetupError("This project is a board alone, so there is no schematic to import.")
    if project.config.schematic and project.schematic.exists() and root != project.schematic:
        raise SetupError(
            f"The project's schematic is {project.relative(project.schematic)}, which a draft would replace. "
            f'To work on the other one, first run `copperhead init "{project.relative(root)}"`.'
        )
    return root


def _warnings(sheets: list[Sheet], netlist: Netlist) -> Iterator[str]:
    names = assign_unique_names(netlist)
    if renamed := [
        names[net.name] for net in netlist.nets if names.get(net.name, net.local_name) != net.local_name
    ]:
        yield f"A name stands for one net in an intent, so some are renamed: {join_list(renamed, 4)}."
    yield from warn_of_unmarked_pins(netlist)
    settings = files.read_object(sheets[0].file.with_suffix(".kicad_pro")).get("net_settings") or {}
    by_path = any("/" in str(entry.get("pattern")) for entry in settings.get("netclass_patterns") or ())
    if by_path or any(label.kind == "netclass_flag" for sheet in sheets for label in sheet.labels):
        yield (
            "Net classes that are set on a sheet, or by a name with a sheet's path, may not apply to a "
            "redrawn schematic. Check them in KiCad under Schematic Setup > Net Classes."
        )
