"""The items that join sheets into a hierarchy."""

from __future__ import annotations

from collections.abc import Iterable

from copperhead.geometry import Direction, Point
from copperhead.kicad.markup import escape_net_name
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.schematic.figures.cells import Cell, plus
from copperhead.schematic.figures.sheet_mark import SheetMark
from copperhead.schematic.output.syntax import (
    _LABEL_POSE,
    SHEET_NAME_SIZE,
    _effects,
    _point,
    _property,
    _quoted,
    build_sheet_symbol,
    derive_uuid,
)


def derive_sheet_uuid(name: str) -> str:
    """Derives a sheet symbol's UUID, by which a board knows the parts on that sheet."""
    return derive_uuid("sheet", name)


def build_uses(project: str, paths: Iterable[str], refs: Iterable[str], unit: int) -> Node:
    """Builds the record of a symbol's reference in each use of its sheet."""
    uses = (
        _quoted("path", path, _quoted("reference", ref), node("unit", unit))
        for path, ref in zip(paths, refs, strict=True)
    )
    return node("instances", _quoted("project", project, *uses))


def build_hierarchical_label(text: str, at: Point, direction: Direction, shape: str, uuid: str) -> Node:
    """Builds the label that a sheet pin of the same text leads to."""
    angle, justify = _LABEL_POSE[direction]
    look = node("shape", shape), _point("at", at, angle), _effects(justify)
    return _quoted("hierarchical_label", text, *look, _quoted("uuid", uuid))


def build_sheet_with_pins(mark: SheetMark, at: Cell, project: str, page: int) -> Node:
    """Builds a sheet symbol for the root, with its name above it and its file below."""
    (left, top), (right, bottom), uuid = at, plus(at, mark.size), derive_sheet_uuid(mark.name)
    name_effects = _effects("left", size=SHEET_NAME_SIZE, style="bold")
    details = [
        _property("Sheetname", mark.name, (left, top - 1.5), name_effects),
        _property("Sheetfile", mark.file, (left, bottom + 1.2), _effects("left")),
    ]
    for text, shape, offset in mark.pins:
        angle, justify = (0, "right") if offset[0] else (180, "left")
        look = _point("at", plus(at, offset), angle), _effects(justify)
        name = Quoted(escape_net_name(text))
        details.append(node("pin", name, shape, *look, _quoted("uuid", derive_uuid(uuid, text))))
    plain = build_sheet_symbol((left, top, right, bottom), "", "", uuid, project, page, brief=False)
    return node(*plain[:-3], *details, plain[-1])
