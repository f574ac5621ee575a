"""Tells whether `outputs/` was made from the design as it is now.

`outputs/manifest.json` reads `{"version": 1, "board": HASH, "sources": HASH, "files": {NAME: HASH}}`, with
names taken from `outputs/` and hashes from `project.files.digest`.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from copperhead.design.values import same_value
from copperhead.errors import CopperheadError, FormatError
from copperhead.fab.parts import Part, parts_to_buy
from copperhead.gates import readings
from copperhead.gates.board_inputs import has_schematic
from copperhead.gates.drift import footprint_of
from copperhead.kicad.board_reading import read_board
from copperhead.project import docs, files
from copperhead.project.project import Project
from copperhead.words import listed

MANIFEST_VERSION = 1


class Bill(NamedTuple):
    parts: tuple[Part, ...]
    cautions: tuple[str, ...]  # about rows of BOM.md that were passed over


def manifest_path(project: Project) -> Path:
    return project.outputs_dir / "manifest.json"


def bill(project: Project) -> Bill:
    """The parts to buy, from whichever of the schematic, the board and BOM.md the project has."""
    board = read_board(project.board) if project.board.exists() else None
    netlist = readings.netlist(project.schematic) if has_schematic(project) else None
    drawn = {part.ref.upper(): part for part in parts_to_buy(board, netlist, {})}
    fields, cautions = {}, []
    try:
        rows = docs.read_bom(project) if project.doc("BOM.md").exists() else []
    except FormatError as error:  # a person's project may have a BOM.md of another kind
        rows = []
        cautions.append(f"No part number was taken from BOM.md. {error}")
    for row in rows:
        for part in filter(None, (drawn.get(ref.upper()) for ref in row.refs)):
            if _describes(row, part):
                fields[part.ref] = {title: cell.text for title, cell in row.others.items()}
                fields[part.ref]["MPN"] = row.mpn.text
            else:  # its numbers would order the part that was there before
                cautions.append(
                    f"{row.place} is not used for {part.ref}, which is now {part.value} in {part.package}."
                )
    return Bill(parts_to_buy(board, netlist, fields), tuple(cautions))


def fingerprint(project: Project) -> dict[str, str | None]:
    """What the manifest records of the design. Prose in BOM.md has no part in it."""
    sheets = readings.sheets(project.schematic) if has_schematic(project) else []
    ordered = [
        (part.ref, it.mpn, it.lcsc, it.digikey, it.mouser, it.manufacturer, it.rotation_offset)
        for part in bill(project).parts
        for it in [part.sourcing]
    ]
    variables = files.read_object(project.board.with_suffix(".kicad_pro")).get("text_variables") or {}
    sources = [sorted({str(files.file_digest(sheet.file)) for sheet in sheets}), ordered, variables]
    return {
        "board": files.file_digest(project.board),
        "sources": files.digest(json.dumps(sources, sort_keys=True)),
    }


def package_fault(project: Project) -> str:
    """Empty if the package is whole and belongs to this design."""
    path = manifest_path(project)
    if not path.exists():
        return f"{project.relative(path)} does not exist."
    manifest, now = files.read_versioned(path, MANIFEST_VERSION), fingerprint(project)
    if manifest.get("board") != now["board"]:
        return f"outputs/ was not made from {project.relative(project.board)} as it is now."
    if manifest.get("sources") != now["sources"]:
        return "The schematic, a part number in BOM.md or a text variable changed after the export."
    exported = manifest.get("files")
    if not isinstance(exported, dict) or not exported:
        return f"{project.relative(path)} lists no file."
    differing = [name for name in exported if files.file_digest(project.outputs_dir / name) != exported[name]]
    return f"In outputs/, {listed(differing)} changed or went missing after the export." if differing else ""


def package_caution(project: Project) -> str:
    """A design that passes must not lead anyone to order the package of an earlier one."""
    try:
        fault = manifest_path(project).exists() and package_fault(project)
    except CopperheadError as error:
        fault = str(error)
    return f"Do not order from outputs/ before you run `copperhead export fab`. {fault}" if fault else ""


def _describes(row: docs.BomRow, part: Part) -> bool:
    same_footprint = footprint_of(row) in ("", part.package, part.footprint) or (
        row.footprint.typed == part.footprint
    )
    return same_footprint and any(same_value(reading, part.value) for reading in row.value.readings)
