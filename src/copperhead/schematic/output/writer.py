"""Writes the boxes of a page as a sheet's items.

Ensures: a symbol's UUID follows from its reference, and any other from its group and its place in it.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from copperhead.design.circuit import Circuit, Part
from copperhead.geometry import DOWN, UP, Orientation, Point
from copperhead.kicad.library.symbols import Symbol
from copperhead.kicad.markup import escape_net_name, escape_text
from copperhead.kicad.sexpr import Node, Quoted, node
from copperhead.schematic.figures.cells import Cell, plus
from copperhead.schematic.figures.figure import LabelMark, Mark, NoteMark, PowerMark, UnitMark
from copperhead.schematic.figures.junctions import split_at_junctions
from copperhead.schematic.figures.marks import FLAG, GROUND
from copperhead.schematic.figures.units import locate_tip
from copperhead.schematic.nets.net_styles import DrawnNet
from copperhead.schematic.output import syntax
from copperhead.schematic.output.notes import draw_note
from copperhead.schematic.output.power_symbols import build_power_symbol
from copperhead.schematic.output.syntax import derive_uuid
from copperhead.schematic.pages.panel import CAPTION_SIZE, PADDING, Panel, Tile


@dataclass
class SheetOutput:
    path: str  # of its instance
    items: list[Node] = field(default_factory=list)
    symbols: dict[str, Symbol] = field(default_factory=dict)


class Writer:
    def __init__(self, circuit: Circuit, nets: Iterable[DrawnNet], project: str) -> None:
        self.circuit = circuit
        self.texts = {net.name: escape_net_name(net.text) for net in nets}
        self.project = project
        self.wires = self.labels = 0
        self._power_numbers: set[int] = set()

    def write(self, tile: Tile, origin: Cell, sheet: SheetOutput) -> None:
        """Adds a group's box, caption, wires and symbols to the sheet."""
        panel, box = tile
        sheet.items += [
            syntax.build_frame(box, derive_uuid("box", panel.caption)),
            *_build_heading(panel, box),
        ]
        self._write_wires(panel, origin, sheet)
        for mark in panel.figure.marks:
            at, uuid = plus(mark.at, origin), derive_uuid(panel.caption, *_uuid_key(mark))
            if isinstance(mark, UnitMark):
                self._write_unit(mark, at, sheet)
            elif isinstance(mark, PowerMark):
                self._write_power(mark, at, uuid, panel, sheet)
            elif isinstance(mark, LabelMark):
                sheet.items.append(
                    syntax.build_label(self.texts[mark.net], at, mark.direction, mark.shape, uuid)
                )
                self.labels += 1
            elif isinstance(mark, NoteMark):
                sheet.items += draw_note(mark.note, at, uuid)[0]
            else:
                sheet.items.append(syntax.build_no_connect(at, uuid))

    def _write_wires(self, panel: Panel, origin: Cell, sheet: SheetOutput) -> None:
        pins = {mark.at for mark in panel.figure.marks if isinstance(mark, PowerMark)}
        for mark in panel.figure.marks:
            if isinstance(mark, UnitMark):
                own = self.circuit.part[mark.ref].symbol.unit_pins(mark.unit)
                pins |= {
                    plus(mark.at, mark.orientation.apply(locate_tip(pin))) for pin in own if not pin.hidden
                }
        labels = {mark.at for mark in panel.figure.marks if isinstance(mark, LabelMark)}
        segments, dots = split_at_junctions(panel.figure.wires, pins, labels)
        self.wires += len(segments)
        sheet.items += [
            syntax.build_wire(plus(a, origin), plus(b, origin), derive_uuid(panel.caption, a, b))
            for _, a, b in segments
        ]
        sheet.items += [
            syntax.build_junction(plus(at, origin), derive_uuid(panel.caption, at)) for at in dots
        ]

    def _write_unit(self, mark: UnitMark, at: Cell, sheet: SheetOutput) -> None:
        part = self.circuit.part[mark.ref]
        sheet.symbols[part.symbol.lib_id] = part.symbol
        sheet.items += build_unit(part, mark, at, self._build_instances(sheet, part.ref, mark.unit))

    def _write_power(self, mark: PowerMark, at: Cell, uuid: str, panel: Panel, sheet: SheetOutput) -> None:
        symbol = build_power_symbol(mark.glyph)
        sheet.symbols[symbol.lib_id] = symbol
        native = DOWN if mark.glyph == GROUND else UP
        turn = next(
            each for each in map(Orientation, (0, 90, 180, 270)) if each.apply(native) == mark.direction
        )
        ref = f"{symbol.properties['Reference']}0{self._power_number(panel)}"
        details = [
            syntax.build_field("Reference", ref, at, None, turn),
            syntax.build_field(
                "Value", FLAG if mark.glyph == FLAG else self.texts[mark.net], at, mark.text, turn
            ),
            self._build_instances(sheet, ref, 1),
        ]
        sheet.items.append(syntax.build_symbol(symbol, at, turn, 1, uuid, details, None))

    def _build_instances(self, sheet: SheetOutput, ref: str, unit: int) -> Node:
        facts = node("reference", Quoted(ref)), node("unit", unit)
        return syntax.build_instances(self.project, sheet.path, *facts)

    def _power_number(self, panel: Panel) -> int:
        """Each group counts from a number of its own, so that a change in one renumbers no other."""
        number = zlib.crc32(panel.caption.encode()) % 9000 * 1000 + 1001
        while number in self._power_numbers:
            number += 1
        self._power_numbers.add(number)
        return number


def build_caption(caption: str, box: Sequence[float], key: str = "") -> Node:
    """Builds the caption in a group's box. Its uuid follows from `key`, or else from its words."""
    at, uuid = (box[0] + PADDING - 1, box[1] + 3), derive_uuid("caption", key or caption)
    return syntax.build_text(caption, at, "left", uuid, size=CAPTION_SIZE, style="bold")


def _build_heading(panel: Panel, box: Sequence[float]) -> list[Node]:
    if not panel.heading:
        return [build_caption(panel.caption, box)]
    corner, uuid = (box[2] - PADDING + 1, box[1] + 3), derive_uuid("group", panel.caption)
    tag = syntax.build_text(panel.owner, corner, "right", uuid, style="italic")
    return [build_caption(panel.title, box, panel.caption), tag]


def build_unit(part: Part, mark: UnitMark, at: Point, *instances: Node) -> list[Node]:
    """Builds a placed unit, and then the lines of its note."""
    turn, uuid = mark.orientation, derive_uuid("symbol", part.ref, mark.unit)
    inherited = {name: part.symbol.properties.get(name, "") for name in ("Datasheet", "Description")}
    ordering = {name: text for name, text in (("MPN", part.mpn), ("LCSC", part.lcsc)) if text}
    hidden = {"Footprint": part.footprint} | inherited | ordering | dict(part.fields)
    details = [
        syntax.build_field("Reference", part.ref, at, mark.reference, turn),
        syntax.build_field("Value", escape_text(part.value), at, mark.value, turn),
        *(syntax.build_field(name, escape_text(text), at, None, turn) for name, text in hidden.items()),
        *instances,
    ]
    built = [syntax.build_symbol(part.symbol, at, turn, mark.unit, uuid, details, part)]
    for index, (words, place) in enumerate(mark.note):
        where = (at[0] + place.offset[0], at[1] + place.offset[1])
        built.append(syntax.build_text(words, where, place.justify, derive_uuid(uuid, index), style="italic"))
    return built


def _uuid_key(mark: Mark) -> tuple[str, tuple[object, ...]]:
    """Stored sheets have uuids from these very words and values, so no rename may reach them."""
    if isinstance(mark, PowerMark):
        return "PowerMark", (mark.at, mark.net, str(mark.glyph))
    if isinstance(mark, LabelMark):
        return "LabelMark", (mark.at, mark.net, mark.direction)
    if isinstance(mark, NoteMark):
        return "NoteMark", (mark.at,)
    return "NoConnectMark", (mark.at,)  # a unit's uuid comes from its reference
