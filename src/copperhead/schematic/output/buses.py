"""Writes a bus: its line, its entries and its vector label."""

from __future__ import annotations

from copperhead.kicad.sexpr import Node
from copperhead.schematic.figures.cells import Cell, plus
from copperhead.schematic.figures.figure import BusMark
from copperhead.schematic.output import syntax
from copperhead.schematic.output.syntax import derive_uuid


def build_bus(mark: BusMark, at: Cell, uuid: str) -> list[Node]:
    """Builds the items of a bus whose label is at `at`."""
    return [
        *(syntax.build_wire(plus(a, at), plus(b, at), derive_uuid(uuid, a, b), "bus") for a, b in mark.line),
        *(syntax.build_bus_entry(plus(a, at), plus(b, at), derive_uuid(uuid, a)) for a, b in mark.entries),
        syntax.build_label(mark.text, at, mark.direction, mark.shape, uuid),
    ]
