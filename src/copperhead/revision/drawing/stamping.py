"""Turns a sketch into a page's items, in that page's text sizes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from copperhead.design.circuit import Circuit
from copperhead.geometry import Box, Point, snap
from copperhead.kicad.font import SIZE
from copperhead.kicad.schematic.dialect import KICAD_7
from copperhead.kicad.schematic.reader import read_symbol, read_text
from copperhead.kicad.sexpr import Node
from copperhead.legibility.spatial import list_edges
from copperhead.revision.drawing.habits import find_field_size, with_size
from copperhead.revision.drawing.ink import Ink, measure_symbol, measure_texts, merge_ink
from copperhead.revision.drawing.room import count_overlaps
from copperhead.revision.drawing.sketches import Sketch
from copperhead.revision.model.document import Document
from copperhead.revision.model.page import Page, Placed
from copperhead.revision.model.pieces import in_steps
from copperhead.schematic.figures.cells import STEP, Cell, plus
from copperhead.schematic.figures.figure import UnitMark
from copperhead.schematic.figures.junctions import split_at_junctions
from copperhead.schematic.figures.units import locate_tip
from copperhead.schematic.output import syntax
from copperhead.schematic.output.writer import build_caption, build_unit


class Stamp:
    def __init__(self, document: Document, page: Page, circuit: Circuit, sketch: Sketch) -> None:
        self.document, self.page, self.circuit, self.sketch = document, page, circuit, sketch
        tips = {
            plus(mark.at, mark.orientation.apply(locate_tip(pin)))
            for mark in sketch.units
            for pin in circuit.part[mark.ref].symbol.unit_pins(mark.unit)
            if not pin.hidden
        }
        self.wires, self.dots = split_at_junctions(list(sketch.wires), tips, {end.at for end in sketch.ends})
        self.sizes = {name: find_field_size(document, page, name) for name in ("Reference", "Value")}
        self.ink, self.is_cramped = self._measure()

    def shrink(self) -> None:
        """Falls back to the size of text that the sketch was drawn for."""
        self.sizes = {name: min(size, SIZE) for name, size in self.sizes.items()}
        self.ink, self.is_cramped = self._measure()

    def _build_units(self, origin: Point) -> Iterator[tuple[UnitMark, Node, list[Node]]]:
        def resize(child: Node) -> Node:
            size = self.sizes.get(child.atom(1)) if child.atom(0) == "property" else None
            return with_size(child, size) if size else child

        for mark in self.sketch.units:
            unit, *notes = build_unit(self.circuit.part[mark.ref], mark, _move(mark.at, origin))
            yield mark, unit.map_children(resize), notes

    def _measure(self) -> tuple[Ink, bool]:
        page, display = self.page, self.document.display
        drawn, texts = [Ink(lines=[(_to_mm(wire.a), _to_mm(wire.b)) for wire in self.wires])], []
        for mark, unit, notes in self._build_units((0, 0)):
            placed = read_symbol(unit, self.circuit.part[mark.ref].symbol, Node())
            drawn.append(measure_symbol(page, replace(placed, fields=()), display))
            texts += measure_texts(page, display, symbols=[placed], texts=[*map(read_text, notes)])
        ink = merge_ink([*drawn, Ink(texts)])
        return ink, count_overlaps(texts, ink, 0.1) > len(texts)

    def put(
        self, at: Point, refs: Mapping[str, Sequence[str]], formers: Mapping[tuple[str, int], Placed]
    ) -> list[Point]:
        """Adds it to the page, and lists its open ends. `refs` are each part's references in all uses."""
        page = self.page
        for mark, unit, notes in self._build_units(at):
            symbol = self.circuit.part[mark.ref].symbol
            page.add_symbol(unit, symbol, refs[mark.ref], formers.get((mark.ref, mark.unit)))
            for note in notes:
                page.add(note)
        for wire in self.wires:
            page.add(syntax.build_wire(_move(wire.a, at), _move(wire.b, at), ""))
        for dot in self.dots:
            page.add(syntax.build_junction(_move(dot, at), ""))
        return [snap((at[0] + end.at[0] * STEP, at[1] + end.at[1] * STEP)) for end in self.sketch.ends]


def draw_frame(page: Page, frame: Box, caption: str) -> None:
    """Draws a group's captioned box."""
    corners = (*in_steps(frame[:2]), *in_steps(frame[2:]))
    if page.version >= KICAD_7:
        page.add(syntax.build_frame(corners, ""))
    else:
        for edge in list_edges(frame):
            page.add(syntax.build_polyline(map(in_steps, edge), 0, ""))
    page.add(build_caption(caption, corners))


def _to_mm(cell: Cell) -> Point:
    return cell[0] * STEP, cell[1] * STEP


def _move(cell: Cell, origin: Point) -> Point:
    return cell[0] + origin[0] / STEP, cell[1] + origin[1] / STEP
